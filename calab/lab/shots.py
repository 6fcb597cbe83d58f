"""What the map asks of a world, and the frame that it gets."""

from typing import NamedTuple

from calab.lab.camera import Camera
from calab.lab.colours import graded
from calab.lab.views import Overview, overview
from calab.world import World


class MapFrame(NamedTuple):
    overview: Overview
    generation: int
    camera: Camera
    moved: bool
    """Whether the camera had to leave the place that was asked for, to follow the pattern."""
    levels: tuple[float, float] | None = None
    """For a layer: the values at the two ends of the colour bar."""


class Shot(NamedTuple):
    """`noise` and `steady` are as for `overview`."""

    camera: Camera
    follow: bool = False
    layer: str | None = None
    noise: bool = False
    steady: bool = False

    def take(self, world: World) -> MapFrame | None:
        """Following is done here, since by the next frame a fast pattern would be out of sight again."""
        camera = self.camera
        if self.follow and world.space.endless and world.bounds:
            camera = camera.following(world.window)
        window = world.space.clip(camera.sight)
        if not window or camera.space.sides != world.space.sides:  # the camera has yet to hear of another world
            return None
        moved = camera != self.camera
        if self.layer is None or self.layer not in world.layer_names:
            seen = overview(world, window, camera.shrink, self.noise, self.steady)
            return MapFrame(seen, world.generation, camera, moved)

        states, levels = graded(world.read_layer(self.layer, window, camera.shrink))
        return MapFrame(Overview(window, camera.shrink, states), world.generation, camera, moved, levels)
