"""Image files (PNG, JPEG, TIFF, BMP, PNM), signal files (WAV, FLAC, SigMF, raw) and .npy."""

from abreast._native.io import *  # noqa: F403
