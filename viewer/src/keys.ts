// The keys that work all over the page. The view, the log, the report and the fields have their own.

export interface Actions {
  step(by: number): void;
  showViolation(): void;
  centre(): void;
  askForLine(): void;
}

export function bindKeys(actions: Actions): void {
  addEventListener("keydown", (event) => {
    const target = event.target instanceof Element ? event.target : document.body;
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || target.matches("#line")) return;
    const stride = event.shiftKey ? 10 : 1;
    const anywhere: Record<string, () => void> = {
      "[": () => actions.step(-1),
      "]": () => actions.step(1),
      f: actions.centre,
      g: actions.askForLine,
      v: actions.showViolation,
    };
    const arrows: Record<string, () => void> = {
      ArrowLeft: () => actions.step(-stride),
      ArrowRight: () => actions.step(stride),
      Home: () => actions.step(-Infinity),
      End: () => actions.step(Infinity),
    };
    // What can scroll sideways keeps these keys for that.
    const scrollsSideways = target.matches("pre, #figure") && target.scrollWidth > target.clientWidth;
    const keepsArrows = target.matches("[name=depth]") || (scrollsSideways && event.key.startsWith("Arrow"));
    const act = anywhere[event.key.toLowerCase()] ?? (keepsArrows ? undefined : arrows[event.key]);
    if (!act) return;
    event.preventDefault();
    act();
  });
}
