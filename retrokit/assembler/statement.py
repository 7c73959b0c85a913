"""Constructors of statements and fragments, for the instruction encoders and the directives."""

from collections.abc import Callable

from retrokit.assembler.context import Action, AssemblyContext, Encoder, Fragment, Statement
from retrokit.source.diagnostics import SourceError

# Parses a directive from the line's label ("" if there is none) and the operand text.
type Directive = Callable[[str, str], Statement]


class UnsupportedFeatureError(SourceError):
    """The line uses an unsupported MADS feature. It is reported alone, because other errors probably follow from it."""


def create_action(run: Action) -> Statement:
    """Return a statement that calls `run` in every pass."""
    return Statement(run, (run,))


def create_final_action(run: Action) -> Statement:
    """Return a statement that calls `run` only in the final pass. `run` must not affect the layout."""
    return Statement(run, ())


def create_error_statement(error: SourceError) -> Statement:
    """Return a statement that reports the parse error `error`, so that a line that never runs causes no error."""
    message, error_token = error.message, error.error_token
    if isinstance(error, UnsupportedFeatureError):
        return create_action(
            lambda context: context.state.unsupported_errors.append((context.location, message, error_token))
        )
    return create_final_action(lambda context: context.report_error(message, error_token))


def create_literal(data: bytes) -> Fragment:
    """Return a fragment that consists of the constant `data`."""
    size = len(data)

    def encode_literal(context: AssemblyContext) -> bytes:
        context.counter.pc += size
        return data

    return Fragment(encode_literal, (size,))


def create_dynamic_fragment(encode: Encoder) -> Fragment:
    """Return a fragment that calls `encode` in every pass, because its size or side effect affects the layout."""
    return Fragment(encode, (encode,))


def join_fragments(*fragments: Fragment) -> Fragment:
    """Return the concatenation of `fragments`."""
    if len(fragments) == 1:
        return fragments[0]
    encoders = [fragment.encode for fragment in fragments]
    return Fragment(
        lambda context: b"".join([encode(context) for encode in encoders]),
        tuple([step for fragment in fragments for step in fragment.layout]),
    )


def create_code_statement(fragment: Fragment) -> Statement:
    """Return a statement that emits `fragment` and marks it as code in the source map."""
    return Statement(fragment.encode, fragment.layout, True)


def create_data_statement(fragment: Fragment) -> Statement:
    """Return a statement that emits `fragment` and marks it as data in the source map."""
    return Statement(fragment.encode, fragment.layout)
