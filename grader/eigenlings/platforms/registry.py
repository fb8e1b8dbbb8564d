"""The platforms that the kit knows."""

from eigenlings.platforms.blackboard import Blackboard
from eigenlings.platforms.brightspace import Brightspace
from eigenlings.platforms.canvas import Canvas
from eigenlings.platforms.gradescope_export import Gradescope
from eigenlings.platforms.interface import Platform
from eigenlings.platforms.moodle import Moodle

# An entry belongs to the first platform that claims it, so the platforms with the least specific
# file names come last.
PLATFORMS: dict[str, Platform] = {
    platform.name: platform
    for platform in (Gradescope(), Moodle(), Blackboard(), Brightspace(), Canvas())
}
