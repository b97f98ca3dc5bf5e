"""Finds three kinds of part in a pile, and draws them beside their templates."""

from functools import partial

from PIL import Image, ImageDraw, ImageFont

import abreast as ab
from demo_parts import PARTS, template, workbench
from demo_timing import hardware, timings

SCALE_RANGE = (0.8, 1.25)
MIN_SCORE = 0.65
MARGIN = 16
CAPTION_HEIGHT = 64


def shapes_picture() -> Image.Image:
    scene = workbench()
    templates = {name: template(part) for name, part in PARTS.items()}
    models = [ab.shape.Model(image, scale_range=SCALE_RANGE) for image in templates.values()]
    find = partial(ab.shape.find, models, min_score=MIN_SCORE)
    matches = find(scene)
    found = Image.fromarray(ab.shape.draw_matches(models, scene, matches))

    count = f"{len(matches)} parts"
    times = timings(find, scene)
    print(f"{'find, ' + count:22}{times}")

    left = max(part.width for part in PARTS.values()) + 2 * MARGIN
    sheet = Image.new("RGB", (left + found.width, found.height + CAPTION_HEIGHT), (22, 25, 30))
    sheet.paste(found, (left, 0))
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(20)
    top = MARGIN
    for name, image in templates.items():
        pen.text((MARGIN, top), f"template: {name}", "white", font)
        sheet.paste(Image.fromarray(image), (MARGIN, top + 2 * MARGIN))
        top += len(image) + 4 * MARGIN
    search = f"at any angle and at scales from {SCALE_RANGE[0]} to {SCALE_RANGE[1]}"
    caption = f"{count} found in {found.width} x {found.height} pixels, {search}"
    pen.text((left, found.height + 8), f"{caption}\n{times}: {hardware()}", "white", font)
    return sheet
