"""Time every control of every lesson, from the event to the next frame that shows its result.

The lessons run under Voilà in Chromium, so the times include any trip to a real kernel. Every
control is used for the first time, with each position of a slider and each entry of a menu.
Usage: python benchmarks/lessons.py; it needs the test dependencies.
"""

import pandas as pd
from browsing import LIMIT_MS, chromium, drive, live_views
from playwright.sync_api import Locator

# Each is a cell. The pipeline has 100 stages, and so some 200 steps of training.
SETUP = """
import time
from sklearn.datasets import load_wine
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
import pipeglass as pg

X, y = load_wine(return_X_y=True)
long = make_pipeline(*(StandardScaler() for _ in range(99)), GaussianNB()).fit(X, y)
"""
OPEN = """
started = time.perf_counter()
lesson = pg.lessons.{call}
shown = time.perf_counter()
display(lesson)
print(f"| {call} | {{shown - started:.1f}} s | {{time.perf_counter() - started:.1f}} s |")
"""
LESSONS = ["stacking()", "svm()", "pancake()", "search_race()"]
# A button, and the presses that take its lesson to the largest input that it accepts.
GROWING = {
    "svm()": ("Add", 70),
    "pancake()": ("Bake the suggestion", 60),
    "stacking(long, X, y)": ("Next ›", 100),
}
PRESS_AGAIN = """
  const [name, presses] = argument, times = [];
  const press = (...names) => visible("button").find((b) => names.includes(b.innerText))?.click();
  visible(".chapters button")[0].click();
  await timed(() => press("Reset", "Reset the fruit"));
  while (times.length < presses) times.push((await timed(() => press(name))).ms);
  return times;
"""
# Uses each control of each chapter, those that an answer uncovers included.
USE_EVERYTHING = """
  const nameOf = (control) => control.ariaLabel || control.innerText || "a tap on the chart";
  const leaves = (control) => control.matches(".chapters *, .onward, .again, [data-go=play]");

  function uses(control) {
    if (control.matches(".picker")) {
      return [0.2, 0.5, 0.8].map((share) => () => {
        const box = control.getBoundingClientRect();
        const place = { clientX: box.x + share * box.width, clientY: box.y + share * box.height };
        control.dispatchEvent(new MouseEvent("click", { bubbles: true, ...place }));
      });
    }
    if (control.matches("button")) return [() => control.click()];
    const values = control.options
      ? [...control.options].map((option) => option.value)
      : Array.from({ length: control.max - control.min + 1 }, (_, n) => +control.min + n);
    return values.map((value) => () => {
      control.value = value;
      control.dispatchEvent(new Event("input", { bubbles: true }));
    });
  }

  const times = [];
  const time = async (chapter, control, use) =>
    times.push({ chapter, control, ...(await timed(use)) });

  for (const tab of visible(".chapters button")) {
    const chapter = tab.innerText, used = new Set();
    await time(chapter, "open the chapter", () => tab.click());
    // Buttons come last, since one may hide a slider.
    const controls = () => ["select, [type=range], .picker", "button"].flatMap(visible);
    const unused = () => controls().find((control) =>
      !used.has(nameOf(control)) && !leaves(control) && control.ariaDisabled !== "true");
    for (let control; (control = unused()); ) {
      const name = nameOf(control);
      used.add(name);
      for (const use of uses(control)) if (control.isConnected) await time(chapter, name, use);
    }
  }
  return times;
"""


def print_controls(frames: dict[str, Locator]) -> None:
    times = pd.concat(
        pd.DataFrame(drive(frames[call], USE_EVERYTHING)).assign(lesson=call) for call in LESSONS
    )
    print("\n| Lesson | Work | Uses | Median (ms) | Slowest (ms) | Which |")
    print("|---|---|--:|--:|--:|---|")
    for (lesson, kernel), uses in times.groupby(["lesson", "kernel"], sort=False):
        slowest = uses.iloc[uses["ms"].argmax()]
        print(
            f"| {lesson} | {'Kernel' if kernel else 'Browser'} | {len(uses)} "
            f"| {uses['ms'].median():.0f} | {slowest['ms']:.0f} | {slowest['control'][:30]} |"
        )
    print(f"\n{(times['ms'] > LIMIT_MS).sum()} of {len(times)} uses took over {LIMIT_MS} ms.")


def print_growth(frames: dict[str, Locator]) -> None:
    print("\n| Lesson | Button | Presses | First ten (ms) | Last ten (ms) |\n|---|---|--:|--:|--:|")
    for call, (name, presses) in GROWING.items():
        times = pd.Series(drive(frames[call], PRESS_AGAIN, [name, presses]))
        first, last = times.head(10).median(), times.tail(10).median()
        print(f"| {call} | {name} | {presses} | {first:.0f} | {last:.0f} |")


def main() -> None:
    calls = list(dict.fromkeys([*LESSONS, *GROWING]))
    cells = [OPEN.format(call=call) for call in calls]
    with chromium() as page, live_views(page, SETUP, *cells) as views:
        frames = {call: views.nth(position) for position, call in enumerate(calls)}
        frames[calls[-1]].wait_for()
        print("| Lesson | First screen | The whole cell |\n|---|--:|--:|")
        print(*page.locator(".jp-OutputArea pre").all_inner_texts(), sep="", end="")
        print_controls(frames)
        print_growth(frames)


if __name__ == "__main__":
    main()
