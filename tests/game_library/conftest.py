from pathlib import Path

import pytest


@pytest.fixture
def make_game(make_atari):
    """A factory for an idle program that has opened the game library."""

    def start_game(**options):
        atari = make_atari(Path(__file__).with_name("idle.qik"), **options)
        atari.run_until("CHECK_PAUSE")
        return atari

    return start_game


@pytest.fixture
def game(make_game):
    return make_game()
