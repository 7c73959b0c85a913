"""Video output. `screen` is the public interface; it converts color codes with `palette` and `rgb_conversion`, and
reads text with `screen_text`, which uses the decoder in `display_list`. `sprites` decodes the players and missiles, and
`preview` draws the current memory with the register writes that `frame_trace` records. `artifact_filter` applies
NTSC artifacts or PAL blending to an `artifact_frame`.
"""

# The columns of the 384-pixel framebuffer that a TV shows: the normal playfield and a narrow border.
VISIBLE_COLUMNS = slice(24, 360)
