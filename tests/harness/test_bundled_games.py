from retrokit.harness.bundled_games import find_game_sources


def test_find_game_sources_returns_sources_named_after_their_directory(write, tmp_path):
    expected = {"maze": write("maze/maze.asm", ""), "tanks": write("tanks/tanks.qik", "")}
    write("tanks/sprites.qik", "")
    write("shared/text.qik", "")
    write("README.md", "")
    assert list(find_game_sources(tmp_path).items()) == list(expected.items())
