import av
import numpy as np
import pytest
from PIL import Image, ImageSequence

from tfadv.core.errors import InputError
from tfadv.data.video import check_video_path, video_writer

pytestmark = pytest.mark.filterwarnings("error")


def moving_bar(count):
    """Frames of odd size, in which a red bar moves at every other frame."""
    frames = np.full((count, 33, 47, 3), 255, np.uint8)
    for number, frame in enumerate(frames):
        frame[5:20, number // 2 % 40 :][:, :6] = 200, 30, 10
    return frames


def write(path, frames, fps=30):
    with video_writer(str(path), fps) as add:
        for frame in frames:
            add(frame)
    return path


def read_gif(path):
    with Image.open(path) as gif:
        shown = [
            (np.array(each.convert("RGB")), each.info["duration"]) for each in ImageSequence.Iterator(gif)
        ]
    return zip(*shown, strict=True)


def test_a_gif_shows_the_frames(tmp_path):
    frames, _ = read_gif(write(tmp_path / "play.gif", moving_bar(9)))
    np.testing.assert_array_equal(frames, moving_bar(9))


@pytest.mark.parametrize("fps", [0.5, 15, 30, 50, 60, 125, 500])
def test_a_gif_keeps_time_with_delays_that_browsers_honour(tmp_path, fps):
    _, delays = read_gif(write(tmp_path / "play.gif", moving_bar(60), fps))
    assert sum(delays) == pytest.approx(60_000 / fps, abs=20)
    assert min(delays) >= 20
    assert len(delays) == 60 or fps > 50


@pytest.mark.parametrize("fps", [12.5, 125])
def test_an_mp4_shows_the_frames_at_their_rate(tmp_path, fps):
    with av.open(write(tmp_path / "play.mp4", moving_bar(20), fps)) as container:
        frames = np.array([frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)])
        assert container.duration / av.time_base == pytest.approx(20 / fps, abs=0.002)
    assert frames.shape == (20, 34, 48, 3)
    assert np.abs(frames[:, :33, :47].astype(int) - moving_bar(20)).mean() < 5


def test_a_gif_reaches_the_disk_frame_by_frame(tmp_path):
    noise = np.random.default_rng(0).integers(0, 4, (2, 256, 256, 3), np.uint8)
    with video_writer(str(tmp_path / "play.gif"), 30) as add:
        for frame in noise:
            add(frame)
        [partial] = tmp_path.iterdir()
        assert partial.name != "play.gif"
        assert partial.stat().st_size > 50_000


@pytest.mark.parametrize("name", ["play.gif", "play.mp4"])
def test_a_failure_leaves_the_old_file(save, name):
    def failing_frames():
        yield from moving_bar(3)
        raise OSError("the environment's own")

    path = save("old", name)
    with pytest.raises(OSError, match="the environment's own"):
        write(path, failing_frames())
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("frames", "fps", "message"),
    [
        ([], 30, "no frame"),
        ([None], 30, "must render uint8"),
        (moving_bar(1) / 255, 30, "float64"),
        ([*moving_bar(1), moving_bar(1)[0, 1:]], 30, "all of one size"),
        (moving_bar(1), 0, "frame rate"),
    ],
)
def test_bad_frames(tmp_path, frames, fps, message):
    with pytest.raises(InputError, match=f"--video=.*{message}"):
        write(tmp_path / "play.gif", frames, fps)
    assert not list(tmp_path.iterdir())


def test_only_mp4_needs_the_extra(tmp_path, monkeypatch):
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    check_video_path(str(tmp_path / "play.gif"))
    with pytest.raises(InputError, match=r"--video=.*pip install '\.\[video\]'"):
        check_video_path(str(tmp_path / "play.mp4"))
    with pytest.raises(InputError, match=r"--video=.*\.gif or \.mp4"):
        check_video_path(str(tmp_path / "play.avi"))
