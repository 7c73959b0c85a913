"""The front end for editors: a Debug Adapter Protocol server.

`transport` frames messages. `server` dispatches requests and controls execution; it delegates to `breakpoints` and
`inspection_requests`. `locations` converts line numbers and addresses.
"""
