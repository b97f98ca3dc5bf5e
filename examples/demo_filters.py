"""Filters a photograph, and draws the results with their timings in one picture."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont
from skimage import data

import abreast as ab
from demo_timing import hardware, timings

Pixels = NDArray[Any]

COLUMNS = 3
CAPTION_HEIGHT = 56
GAP = 8
SHARPEN = np.array([[0, -1, 0], [-1, 5, -1], [0, -1, 0]], np.float32)

FILTERS: dict[str, Callable[[Any], Any]] = {
    "gaussian, sigma 4": lambda image: ab.image.gaussian(image, sigma=4),
    "box 15": lambda image: ab.image.box(image, size=15),
    "median 11": lambda image: ab.image.median(image, size=11),
    "bilateral 15": lambda image: ab.image.bilateral(image, size=15, sigma_color=80, sigma_space=5),
    "convolve, sharpening": lambda image: ab.image.convolve(image, kernel=SHARPEN),
    "to_gray": lambda image: ab.image.to_gray(image),
    "sobel": lambda image: ab.image.sobel(image),
    "canny 150, 400": lambda image: ab.image.canny(image, low=150, high=400),
}


def visible(result: Pixels | tuple[Pixels, Pixels]) -> Pixels:
    if not isinstance(result, tuple):
        return result
    dx, dy = result
    return np.asarray(np.minimum(np.hypot(dx, dy), 255), np.uint8)


def draw(panels: list[tuple[str, Pixels]]) -> Image.Image:
    height, width = panels[0][1].shape[:2]
    step_x, step_y = width + GAP, height + CAPTION_HEIGHT + GAP
    rows = -(-len(panels) // COLUMNS)
    sheet = Image.new("RGB", (COLUMNS * step_x + GAP, rows * step_y + GAP), "white")
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(20)
    for index, (caption, pixels) in enumerate(panels):
        x, y = GAP + index % COLUMNS * step_x, GAP + index // COLUMNS * step_y
        sheet.paste(Image.fromarray(pixels), (x, y))
        pen.text((x, y + height + 4), caption, "black", font)
    return sheet


def filters_picture() -> Image.Image:
    photograph = data.coffee()
    height, width = photograph.shape[:2]
    panels = [(f"photograph, {width} x {height} RGB\n{hardware()}", photograph)]
    for name, apply in FILTERS.items():
        times = timings(apply, photograph)
        print(f"{name:22}{times}")
        panels.append((f"{name}\n{times}", visible(apply(photograph))))
    return draw(panels)
