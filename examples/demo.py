"""Filters a photograph and finds parts in a scene, and draws the results with their timings."""

import argparse
from pathlib import Path

import numpy as np

import abreast as ab
from demo_filters import filters_picture
from demo_shapes import shapes_picture


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("filters", type=Path, help="a picture to write, such as demo.png")
    parser.add_argument("shapes", type=Path, help="a picture to write, such as shapes.jpg")
    paths = parser.parse_args()
    for path, make_picture in ((paths.filters, filters_picture), (paths.shapes, shapes_picture)):
        ab.io.write_image(path, np.asarray(make_picture()), quality=80)
        print(f"Wrote {path}")


if __name__ == "__main__":
    main()
