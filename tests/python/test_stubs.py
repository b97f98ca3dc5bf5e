import ast
from pathlib import Path

import pytest

import abreast as ab

PACKAGE = Path(ab.__file__).parent


@pytest.mark.parametrize("module", [ab.image, ab.io, ab.shape, ab.signal])
def test_every_function_has_a_stub_with_its_docstring(module):
    stub = PACKAGE / "_native" / f"{module.__name__.removeprefix('abreast.')}.pyi"
    documented = {
        node.name
        for node in ast.parse(stub.read_text()).body
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node)
    }
    assert documented == {name for name in vars(module) if not name.startswith("_")}
    assert (PACKAGE / "py.typed").exists()


def test_a_type_checker_follows_the_kind_of_array(tmp_path, monkeypatch):
    api = pytest.importorskip("mypy.api")
    script = """
import numpy as np
import abreast as ab
from abreast.image import median

host = ab.io.read_image("in.png")
blurred: np.ndarray = ab.image.gaussian(host, (1.5, np.float32(2)), border="wrap")
resident: ab.Array = median(ab.asarray(host, device="cuda"), 3, stream=0)
dx, dy = ab.image.sobel(ab.image.convolve(resident, [[1, 2]]))
shape: tuple[int, ...] = dx.shape
ab.io.write_image("out.png", dy.numpy())
model = ab.shape.Model(host, host > 0, angle_range=(-5, 5.5))
model.origin = (0, 0)
x: float = model.find(resident, region=(0, 0, 9, 9))[0].x
recall: float = ab.shape.evaluate(host)[0]["recall"]
ab.shape.draw_matches([model], host, ab.shape.find([model], host))
ab.shape.Model(host, polarity="both")  # type: ignore[arg-type]
model.levels = 2  # type: ignore[misc]
sos: np.ndarray = ab.signal.butter(4, [0.1, 0.2], "band", output="sos")
b, a = ab.signal.cheby1(4, 1, 0.2)
filtered: ab.Array = ab.signal.sosfilt(sos, resident)
pair: tuple[ab.Array, ab.Array] = ab.signal.lfilter(b, 1, resident, zi=[0, 0])
from_list = ab.signal.resample_poly([1.0, 2.0], 3, 2.0, window=("kaiser", 8))
from_list.no_such_method()  # type: ignore[attr-defined]
streamed: np.ndarray = ab.signal.Filter(b=b, a=a)(from_list)
filtered = ab.signal.sosfilt(sos, resident, -1, sos)  # type: ignore[assignment]
ab.signal.convolve(host, host, "wrap")  # type: ignore[arg-type]
ab.signal.filtfilt(b, a, host)  # type: ignore[attr-defined]
median(host, 2.5)  # type: ignore[arg-type]
median(host, 3, border="edge")  # type: ignore[arg-type]
"""
    monkeypatch.chdir(tmp_path)
    report, errors, status = api.run(["--strict", "-c", script])
    assert status == 0, report + errors
