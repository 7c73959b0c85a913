"""Reads gamepads and USB joysticks. They are assigned to the joystick ports in the order of connection."""

import pygame
from pygame._sdl2 import controller

_DEAD_ZONE = 0.4
_AXIS_RANGE = 32768
_UNMAPPED_FIRE_BUTTON_COUNT = 4
_INPUT_NAMES_BY_BUTTON = {
    pygame.CONTROLLER_BUTTON_DPAD_UP: "up",
    pygame.CONTROLLER_BUTTON_DPAD_DOWN: "down",
    pygame.CONTROLLER_BUTTON_DPAD_LEFT: "left",
    pygame.CONTROLLER_BUTTON_DPAD_RIGHT: "right",
    pygame.CONTROLLER_BUTTON_A: "fire",
    pygame.CONTROLLER_BUTTON_B: "fire",
    pygame.CONTROLLER_BUTTON_X: "fire",
    pygame.CONTROLLER_BUTTON_Y: "fire",
    pygame.CONTROLLER_BUTTON_START: "start",
    pygame.CONTROLLER_BUTTON_BACK: "select",
}


class Gamepads:
    """The set of connected devices."""

    def __init__(self) -> None:
        pygame.joystick.init()
        controller.init()
        self._devices: dict[int, controller.Controller | pygame.joystick.JoystickType] = {}

    def handle_event(self, event: pygame.event.Event) -> None:
        """Open or remove a device if `event` reports a connection change."""
        if event.type == pygame.JOYDEVICEADDED:
            try:
                joystick = pygame.joystick.Joystick(event.device_index)
            except pygame.error:  # already disconnected, or access is denied
                return
            has_mapping = controller.is_controller(event.device_index)
            device = controller.Controller.from_joystick(joystick) if has_mapping else joystick
            self._devices[joystick.get_instance_id()] = device
        elif event.type == pygame.JOYDEVICEREMOVED:
            self._devices.pop(event.instance_id, None)

    def read_pressed_inputs(self) -> list[set[str]]:
        """Return, for each device, the names of the joystick inputs and console keys that are pressed."""
        return [
            _read_gamepad(device) if isinstance(device, controller.Controller) else _read_joystick(device)
            for device in self._devices.values()
        ]

    def close(self) -> None:
        """Release all devices."""
        self._devices.clear()
        controller.quit()
        pygame.joystick.quit()


def _get_directions(horizontal: float, vertical: float) -> set[str]:
    deflections = {"left": -horizontal, "right": horizontal, "up": -vertical, "down": vertical}
    return {direction for direction, deflection in deflections.items() if deflection > _DEAD_ZONE}


def _read_gamepad(gamepad: controller.Controller) -> set[str]:
    horizontal, vertical = (
        gamepad.get_axis(axis) / _AXIS_RANGE for axis in (pygame.CONTROLLER_AXIS_LEFTX, pygame.CONTROLLER_AXIS_LEFTY)
    )
    return _get_directions(horizontal, vertical) | {
        input_name for button, input_name in _INPUT_NAMES_BY_BUTTON.items() if gamepad.get_button(button)
    }


def _read_joystick(joystick: pygame.joystick.JoystickType) -> set[str]:
    """Read a device for which SDL has no button mapping, such as an Atari joystick adapter."""
    pressed = _get_directions(joystick.get_axis(0), joystick.get_axis(1)) if joystick.get_numaxes() >= 2 else set()
    if joystick.get_numhats():
        horizontal, vertical = joystick.get_hat(0)
        pressed |= _get_directions(horizontal, -vertical)
    if any(
        joystick.get_button(button) for button in range(min(joystick.get_numbuttons(), _UNMAPPED_FIRE_BUTTON_COUNT))
    ):
        pressed.add("fire")
    return pressed
