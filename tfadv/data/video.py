"""Writes rendered frames to a GIF or an MP4, one at a time and with no display."""

import itertools
import math
import struct
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from fractions import Fraction
from pathlib import Path
from typing import IO

import numpy as np

from tfadv.core.errors import InputError, require_extra
from tfadv.core.files import replacing
from tfadv.data.destination import check_destination, reporting_failure

AddFrame = Callable[[np.ndarray], None]

# In centiseconds. Browsers show a frame of any shorter delay for a tenth of a second.
_SHORTEST_GIF_DELAY = 2
_DRAWING_COLOURS = 1024
_LOOP_FOREVER = b"!\xff\x0bNETSCAPE2.0\x03\x01\0\0\0"


def check_video_path(path: str) -> None:
    if check_destination("--video", path, list(_ENCODERS)) == ".mp4":
        require_extra("av", "video", f"--video={path}")


@contextmanager
def video_writer(path: str, fps: float) -> Iterator[AddFrame]:
    """Yields a function that takes one RGB frame, (H, W, 3) uint8. The file appears only on success."""
    check_video_path(path)
    if not 0 < fps < math.inf:
        raise InputError(
            f"--video={path}: the frame rate is {fps}. Set the environment's render_fps above 0."
        )
    encode: AddFrame | None = None
    size: tuple[int, ...] = ()

    def add(frame: np.ndarray) -> None:
        nonlocal encode, size
        frame = np.asarray(frame)
        size = size or frame.shape[:2]
        if frame.dtype != np.uint8 or frame.ndim != 3 or frame.shape != (*size, 3) or not frame.size:
            raise InputError(
                f"--video={path}: a frame is {frame.dtype} of shape {frame.shape}. "
                "The environment must render uint8 arrays (height, width, 3), all of one size."
            )
        with reporting_failure("--video", path):
            if encode is None:
                file = opened.enter_context(replacing(Path(path).resolve()))
                encode = opened.enter_context(_ENCODERS[Path(path).suffix.lower()](file, fps, *size))
            encode(frame)

    with ExitStack() as opened:
        yield add
        if encode is None:
            raise InputError(f"--video={path}: no frame was rendered. Play at least one step.")
        with reporting_failure("--video", path):
            opened.close()


@contextmanager
def _gif_encoder(file: IO[bytes], fps: float, height: int, width: int) -> Iterator[AddFrame]:
    """Pillow's own writer would keep every frame until the end, so it only encodes single ones here."""
    from PIL import GifImagePlugin, Image, ImageChops

    frame_ends = (round(100 * count / fps) for count in itertools.count(1))
    clock, shown = 0, None

    def encode(frame: np.ndarray) -> None:
        nonlocal clock, shown
        end = next(frame_ends)
        if shown is not None and end <= clock:
            return  # The frame before it has used up its time.
        delay = min(max(end - clock, _SHORTEST_GIF_DELAY), 0xFFFF)
        image = Image.fromarray(frame)
        # Only what changed is drawn, over the frames before it.
        box = (0, 0, width, height) if shown is None else ImageChops.difference(image, shown).getbbox()
        box = box or (0, 0, 1, 1)
        patch = image.crop(box)
        # The first method keeps a drawing's few colours, but takes seconds over a rich scene.
        is_drawing = patch.getcolors(_DRAWING_COLOURS) is not None
        patch = patch.quantize(method=Image.Quantize.MAXCOVERAGE if is_drawing else Image.Quantize.FASTOCTREE)
        file.writelines(
            GifImagePlugin.getdata(patch, box[:2], duration=10 * delay, disposal=1, include_color_table=True)
        )
        clock, shown = clock + delay, image

    file.write(b"GIF89a" + struct.pack("<HH3x", width, height) + _LOOP_FOREVER)
    yield encode
    file.write(b";")


@contextmanager
def _mp4_encoder(file: IO[bytes], fps: float, height: int, width: int) -> Iterator[AddFrame]:
    import av

    with av.open(file, "w", format="mp4") as container:
        stream = container.add_stream("h264", rate=Fraction(fps).limit_denominator(1001))
        # Every player reads yuv420p, but it needs even sides.
        stream.height, stream.width, stream.pix_fmt = height + height % 2, width + width % 2, "yuv420p"

        def encode(frame: np.ndarray) -> None:
            even = np.pad(frame, ((0, height % 2), (0, width % 2), (0, 0)), "edge")
            container.mux(stream.encode(av.VideoFrame.from_ndarray(even, "rgb24")))

        yield encode
        container.mux(stream.encode())


_ENCODERS = {".gif": _gif_encoder, ".mp4": _mp4_encoder}
