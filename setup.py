from pathlib import Path

from setuptools import find_packages, setup

HERE = Path(__file__).parent
VERSION = (HERE / "tfadv/core/version.py").read_text(encoding="utf-8").split('VERSION = "')[1].split('"')[0]

EXTRAS = {
    "arrow": ["pyarrow>=17"],
    "mujoco": ["gymnasium[mujoco]"],
    "ray": ["ray>=2.61,<3"],
    "render": ["gymnasium[classic-control]"],
    "tensorboard": ["tensorboard>=2.22"],
}
EXTRAS["video"] = ["av>=14", *EXTRAS["render"]]
EXTRAS["test"] = [
    "pytest>=8",
    "pytest-xdist>=3",
    "hypothesis>=6",
    *EXTRAS["arrow"],
    *EXTRAS["ray"],
    *EXTRAS["tensorboard"],
    *EXTRAS["video"],
]
EXTRAS["dev"] = ["ruff", "mypy", "types-tqdm", *EXTRAS["test"]]
EXTRAS["all"] = sorted({requirement for extra in EXTRAS.values() for requirement in extra})

setup(
    name="tfadv",
    version=VERSION,
    description="Learning from an adversary's reward, in TensorFlow 2",
    long_description=(HERE / "README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="MIT",
    python_requires=">=3.11",
    packages=find_packages(include=["tfadv", "tfadv.*", "launch"]),
    package_data={"tfadv": ["py.typed"], "tfadv.imitation": ["recordings/*.npz"]},
    install_requires=[
        "absl-py>=2.1",
        "filelock>=3.12",
        "gymnasium>=1.1,<2",
        "h5py>=3.11",
        "matplotlib>=3.8",
        "nltk>=3.9",
        "numpy>=2.2,<3",
        "pillow>=10.3",
        "scikit-learn>=1.5",
        "scipy>=1.13",
        "tensorflow>=2.22,<2.23",
        "tensorflow-probability[tf]>=0.25,<0.26",
        "threadpoolctl>=3.5",
        "tqdm>=4.66",
    ],
    extras_require=EXTRAS,
    entry_points={"console_scripts": ["tfadv = tfadv.cli.commands:main"]},
)
