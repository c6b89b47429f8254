// The buttons that export and import a file of labels, or of all edits.

import { address, request } from "./addresses.js";
import { announce } from "./edits.js";
import { button, el } from "./elements.js";

export function fileButtons(question) {
  const upload = async () => {
    const [file] = chooser.files;
    const url = address(`labels/${question}.${/\.xlsx$/i.test(file.name) ? "xlsx" : "csv"}`, { name: file.name });
    chooser.value = "";
    announce(await (await request(url, { method: "POST", body: file })).json());
  };
  const chooser = el("input", { type: "file", accept: ".csv,.tsv,.txt,.xlsx", hidden: true, onchange: upload });
  const download = (suffix) =>
    el("a.button", { href: address(`labels/${question}.${suffix}`), download: "" }, `Export ${suffix.toUpperCase()}`);
  const choose = button("Import…", () => chooser.click());
  return el("div.row", {}, download("csv"), download("xlsx"), choose, chooser);
}
