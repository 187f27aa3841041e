import argparse
from importlib import import_module
from pathlib import Path

from layeratlas.geometry.devices import cores

NAMES = ["dimension", "hyperbolicity", "pipeline", "scaling", "interfaces", "dashboard", "gpu"]

parser = argparse.ArgumentParser(prog="python -m benchmarks")
parser.add_argument("names", nargs="*", help=f"some of: {' '.join(NAMES)}")
parser.add_argument("--data-dir", type=Path, default=Path("data"), help="see docs/atlas.md")

if __name__ == "__main__":
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(NAMES):
        parser.error(f"unknown benchmark {unknown.pop()}")
    data = arguments.data_dir.absolute() if arguments.data_dir.is_dir() else None
    print(f"{cores()} cores; text from {'the data folder' if data else 'Python itself'}")
    for name in arguments.names or NAMES:
        print(f"\n{name}", flush=True)
        module = import_module(f".{name}", __package__)
        module.main() if name == "dashboard" else module.main(data)
