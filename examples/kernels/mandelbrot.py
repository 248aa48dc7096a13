"""Escape times of the Mandelbrot set, printed as text."""

import treadle as td
from treadle import lang


@td.kernel(workgroup=(16, 16))
def mandelbrot(counts: lang.View, limit: int) -> None:
    x, y, _ = lang.global_coordinates()
    c = complex(3 * x / counts.shape[1] - 2, 2 * y / counts.shape[0] - 1)
    z, count = 0j, 0
    while count < limit and z.real**2 + z.imag**2 <= 4:
        z = z * z + c
        count += 1
    counts[y, x] = count


if __name__ == "__main__":
    image = td.zeros((24, 72), td.int32)
    mandelbrot[72, 24](image, 90)
    print("\n".join("".join(" .:-=+*#%@"[count // 10] for count in row) for row in image.tolist()))
