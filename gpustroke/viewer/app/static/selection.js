// Cards that can be ticked, and the bar that labels those that are.

import { memory } from "./addresses.js";
import { button, dim, el, fill } from "./elements.js";
import { labelForm } from "./forms.js";
import { crop, keyOf, pageLink } from "./items.js";
import { number } from "./text.js";

/** Shift+click selects a range, which only ever holds cards that are on the screen. */
export class Selection {
  /** `actions` gives further buttons for the chosen targets. */
  constructor(actions = () => null) {
    Object.assign(this, { actions, kept: memory(), rows: {}, targets: new WeakMap(), last: null });
    Object.assign(this, { bar: el("div.label-bar", { hidden: true }), tally: el("div.tally") });
    this.chosen = new Map((this.kept.ticked ?? []).map((target) => [keyOf(target), target]));
  }

  /** Cards for `targets`. `content` gives each card's picture and caption. */
  cards(targets, content, style = "") {
    const card = (target, n) => {
      const onclick = ({ shiftKey }) => this.toggle(target, box.checked, shiftKey);
      const box = el("input", { type: "checkbox", ariaLabel: `Select ${target.page}`, onclick });
      this.targets.set(box, target);
      return el("figure.card", {}, el("label.tick", {}, box), content(target, n));
    };
    // Once they are on the screen. A form that is being filled in stays.
    queueMicrotask(() => (this.bar.hidden ? this.set([]) : this.showTicks()));
    return el(`div.cards${style}`, {}, targets.map(card));
  }

  crops(items, caption, style = ".small") {
    const tick = (event) =>
      event.target.parentNode.querySelector(".tick input").dispatchEvent(new MouseEvent("click", event));
    const content = (item) => [
      Object.assign(crop(item), { onclick: tick }),
      el("figcaption", {}, caption(item), pageLink(item)),
    ];
    return this.cards(items, content, style);
  }

  get boxes() {
    return [...document.querySelectorAll(".tick input")].filter((box) => this.targets.has(box));
  }

  toggle(target, isChosen, isRange) {
    const shown = this.boxes.map((box) => this.targets.get(box));
    const [at, before] = [shown.indexOf(target), shown.findIndex((each) => keyOf(each) === this.last)];
    this.last = keyOf(target);
    this.set(isRange && before >= 0 ? shown.slice(Math.min(at, before), Math.max(at, before) + 1) : [target], isChosen);
  }

  set(targets, isChosen = true) {
    for (const target of targets) isChosen ? this.chosen.set(keyOf(target), target) : this.chosen.delete(keyOf(target));
    const chosen = (this.kept.ticked = [...this.chosen.values()]);
    this.showTicks();
    this.bar.hidden = !chosen.length;
    if (!chosen.length) return fill(this.bar);
    const clear = button("Clear", () => this.clear(), ".quiet");
    const done = () => this.set(chosen, false);
    fill(this.bar, this.tally, labelForm(chosen, this.rows, done), el("div.row.end", {}, this.actions(chosen), clear));
  }

  showTicks() {
    for (const box of this.boxes) box.checked = this.chosen.has(keyOf(this.targets.get(box)));
    const unseen = this.chosen.size - this.boxes.filter((box) => box.checked).length;
    const warning = unseen > 0 && dim(`${number(unseen)} not on this screen`);
    fill(this.tally, el("strong", {}, `${number(this.chosen.size)} selected`), warning);
  }

  clear() {
    this.set([...this.chosen.values()], false);
  }
}
