"""Heat along a rod, annotated. Run it as: CALI_CONFIG=runtime-report python heat.py"""

import caliq

SIZE = 200
STEPS = 100


@caliq.region
def relax(rod: list[float]) -> list[float]:
    inner = [(rod[i - 1] + rod[i + 1]) / 2 for i in range(1, len(rod) - 1)]
    return [rod[0], *inner, rod[-1]]


@caliq.region
def main() -> None:
    caliq.set_global("size", SIZE)
    with caliq.region("initialise"):
        rod = [100.0] + [0.0] * (SIZE - 1)
    for _ in caliq.loop("time steps", range(STEPS)):
        rod = relax(rod)
    print(f"mean temperature: {sum(rod) / SIZE:.3f}")


if __name__ == "__main__":
    main()
