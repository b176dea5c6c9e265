// A double click counts once. Its first click may put another control under the pointer, which the second must not press.

export function ignoreSecondClicks() {
  let beganOnAControl = false;
  function guard(event) {
    if (event.detail <= 1) beganOnAControl = Boolean(event.target.closest("a, button"));
    else if (beganOnAControl) {
      event.preventDefault();
      event.stopPropagation();
    }
  }
  addEventListener("click", guard, { capture: true });
}
