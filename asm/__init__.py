"""Everything that runs on the Atari, as source: the OS, includes, the QUICK runtime, games and examples."""
