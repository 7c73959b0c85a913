"""Limits on the size and expansion of a source."""

MAX_NESTING_DEPTH = 1000  # of macros, repeats, includes and conditionals; separately, of blocks such as .local
MAX_BRACKET_DEPTH = 64  # of brackets and unary operators
MAX_OPERATOR_COUNT = 500  # per expression
MAX_LABELS_PER_LINE = 8
MAX_LINE_LENGTH = 65535  # also after line continuation and macro argument substitution
MAX_STATEMENT_COUNT = 1_000_000  # per pass, including every repeat iteration and macro expansion
EXPANSION_COST = 12  # the budget, in statements, of one macro call and of each line with substituted arguments
MAX_PASS_COUNT = 60
MAX_TOTAL_STATEMENT_COUNT = 8 * MAX_STATEMENT_COUNT
MAX_OUTPUT_SIZE = 16 << 20
MAX_ERROR_COUNT = 100
