"""Shape matching: finds a part by its edges, at any position, angle and scale.

Templates and scenes are uint8, uint16 or float32, and (H, W) or (H, W, C) with 1 to 4 channels: a
NumPy array or anything with DLPack. x is right and y down, with pixel centres at integers. Angles
are degrees, counter-clockwise as displayed.
"""

from abreast._native.shape import *  # noqa: F403
