"""python -m benchmarks.speed [--quick] [TOPIC ...] prints the ratios as a Markdown table."""

import argparse
import importlib
import pkgutil

from benchmarks import speed

modules = {
    module.name: importlib.import_module(f"benchmarks.speed.{module.name}")
    for module in pkgutil.iter_modules(speed.__path__)
    if not module.name.startswith("_")
}
topics = [name for name, module in modules.items() if hasattr(module, "measure")]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("topic", nargs="*", help=f"any of {', '.join(topics)}; all by default")
    parser.add_argument("--quick", action="store_true", help="smaller inputs")
    arguments = parser.parse_args()
    if unknown := set(arguments.topic) - set(topics):
        parser.error(f"no such topic: {', '.join(unknown)}")
    print("| Work | Beside | Ours / theirs | Ratio | Target | Note |")
    print("| --- " * 6 + "|")
    for topic in arguments.topic or topics:
        for row in modules[topic].measure(arguments.quick):
            print(row, flush=True)
