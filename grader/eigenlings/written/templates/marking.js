"use strict";
// Marks one question by keyboard. Marks are saved to a file offline, and immediately in the app.
const page = document.getElementById("marking");
const { assignment, task, most, saveTo } = page.dataset;
const [progress, trouble, comments] = ["progress", "trouble", "comments"].map((id) =>
  document.getElementById(id),
);
const cards = [...page.querySelectorAll("article")];

const pointsOf = (card) => card.querySelector(".given");
const commentOf = (card) => card.querySelector(".comment");
const itemsOf = (card) => [...card.querySelectorAll(".rubric input")];
const appliedIn = (card) => itemsOf(card).filter((item) => item.checked);
const sumOfItems = (card) => appliedIn(card).reduce((sum, item) => sum + Number(item.dataset.points), 0);
const asNumber = (text) => Number(text.replace(",", "."));
const isPoints = (text) => /^(\d+[.,]?\d{0,4}|[.,]\d{1,4})$/.test(text) && asNumber(text) <= most;
const withinRange = (points) => Number(Math.min(Math.max(points, 0), most).toFixed(4));
const firstUnmarked = () => cards.find((card) => !card.classList.contains("marked"));

function entryOf(card) {
  const points = pointsOf(card).value.trim();
  return {
    points,
    comment: commentOf(card).value.trim(),
    items: appliedIn(card).map((item) => `${item.value}=${item.dataset.points}`).join(" "),
    out_of: most,
    // A conflict between markers is resolved only by entering points.
    replaces: points || !("conflict" in card.dataset) ? card.dataset.shown : "",
  };
}

// Saves every keystroke in the browser. Each answer has a separate item, so two tabs lose nothing.
function offlineSaver() {
  const marker = document.getElementById("marker");
  const entries = new Map(); // by card, what was typed here and is not in the ledger yet
  const keyOf = (card) =>
    JSON.stringify(["eigenlings", assignment, task, card.dataset.student, card.dataset.answer]);
  const unsaved = () => [...entries.values()].filter((entry) => !entry.saved).length;
  let isKept = true;

  function stored(key, value) {
    try {
      if (value === undefined) return JSON.parse(localStorage.getItem(key));
      localStorage.setItem(key, JSON.stringify(value));
    } catch {
      isKept = false;
      trouble.textContent = "This browser loses unsaved marks on a reload. Save your marks often.";
    }
  }

  function restore(card) {
    const entry = stored(keyOf(card));
    if (!entry || card.dataset.closed.split(" ").includes(entry.made)) return;
    entries.set(card, entry);
    [pointsOf(card).value, commentOf(card).value] = [entry.points, entry.comment];
    const applied = (entry.items ?? "").split(" ").map((item) => item.split("=")[0]);
    for (const item of itemsOf(card)) item.checked = applied.includes(item.value);
    show(card);
  }

  function record(card) {
    const made = `t${Date.now()}x${Math.random().toString(36).slice(2, 8)}`;
    entries.set(card, { ...entryOf(card), marker: marker.value.trim(), made });
    stored(keyOf(card), entries.get(card));
  }

  function saveFile() {
    const wrong = cards.find((card) => !pointsOf(card).checkValidity());
    if (wrong) {
      visit(wrong);
      return pointsOf(wrong).reportValidity();
    }
    const name = marker.value.trim();
    marker.setCustomValidity(name ? "" : "Enter your name, so that your marks can be identified.");
    if (!marker.reportValidity()) return;
    const columns = "student task points comment marker answer made replaces items out_of".split(" ");
    const rows = [columns];
    for (const [card, entry] of entries) {
      Object.assign(entry, { marker: entry.marker || name, saved: true });
      stored(keyOf(card), entry);
      const row = { ...card.dataset, ...entry, task, points: entry.points && String(asNumber(entry.points)) };
      rows.push(columns.map((column) => row[column] ?? ""));
    }
    // As in every sheet of the kit, an apostrophe keeps a spreadsheet from running a formula.
    const cell = (text) => `"${text.replace(/(^|;)(?=[\s"]*[=+\-@＝＋－＠])/g, "$1'").replaceAll('"', '""')}"`;
    const text = rows.map((row) => `${row.map(cell).join(",")}\r\n`).join("");
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" }));
    link.download = `${assignment}-${task.replace(".", "-")}-${name}.csv`;
    link.click();
    count();
  }

  cards.forEach(restore);
  marker.value = stored("eigenlings marker") ?? "";
  marker.addEventListener("input", () => {
    marker.setCustomValidity("");
    stored("eigenlings marker", marker.value);
  });
  marker.addEventListener("keydown", (event) => event.key === "Enter" && visit(firstUnmarked()));
  document.getElementById("save").addEventListener("click", saveFile);
  addEventListener("storage", (event) => {
    cards.filter((card) => keyOf(card) === event.key).forEach(restore);
    count();
  });
  addEventListener("beforeunload", (event) => !isKept && unsaved() && event.preventDefault());
  return { record, unsaved, saveAll: saveFile, leave() {}, askFirst: marker.value ? null : marker };
}

// Sends an answer's mark when the marker leaves it or pauses.
function appSaver() {
  const changed = new Set();
  const sending = new Set();
  const refused = new Set();
  let timer;

  async function send(card) {
    if (!changed.has(card) || sending.has(card) || !pointsOf(card).validity.valid) return;
    changed.delete(card);
    sending.add(card);
    const body = new URLSearchParams({ ...entryOf(card), student: card.dataset.key, state: card.dataset.state });
    const reply = await fetch(saveTo, { method: "POST", body, keepalive: true, headers: { Accept: "application/json" } })
      .then((response) => response.json())
      .catch(() => ({ refusal: "The app is not responding. Restart it, and reload this page." }));
    sending.delete(card);
    refused[reply.refusal ? "add" : "delete"](card);
    card.querySelector(".refusal").textContent = reply.refusal ? `Not saved. ${reply.refusal}` : "";
    card.querySelector("output").value = reply.refusal ? "" : "Saved";
    if (!reply.refusal) {
      Object.assign(card.dataset, { state: reply.state, shown: reply.shown });
      const badge = document.getElementById("count-marking");
      if (badge) badge.hidden = !(badge.textContent = Number(badge.textContent) + reply.more_to_mark);
      if (!reply.is_conflict) {
        delete card.dataset.conflict;
        card.querySelector(".conflict")?.remove();
      }
    }
    const numbers = [...refused].map((each) => each.id.replace("answer-", ""));
    trouble.textContent = refused.size ? `Not saved: answer ${numbers.join(", ")}.` : "";
    count();
    await send(card);
  }

  function record(card) {
    changed.add(card);
    card.querySelector("output").value = "";
    clearTimeout(timer);
    timer = setTimeout(saveAll, 1500);
  }

  const saveAll = () => [...changed].forEach(send);
  const unsaved = () => new Set([...changed, ...sending, ...refused]).size;
  addEventListener("beforeunload", (event) => {
    saveAll();
    if (changed.size || refused.size) event.preventDefault();
  });
  return { record, unsaved, saveAll, leave: send, askFirst: null };
}

function show(card) {
  const text = pointsOf(card).value.trim();
  pointsOf(card).setCustomValidity(!text || isPoints(text) ? "" : `Give from 0 to ${most} points.`);
  card.classList.toggle("marked", isPoints(text));
}

function count() {
  const marked = page.querySelectorAll("article.marked").length;
  const waiting = saver.unsaved() ? `, ${saver.unsaved()} not saved` : "";
  progress.textContent = `${marked} of ${cards.length} marked${waiting}`;
  page.querySelector("progress").value = marked;
}

function edited(card) {
  show(card);
  saver.record(card);
  count();
}

// Any points that were typed on top of the items stay when an item is applied or taken off.
function toggled(card, item) {
  const text = pointsOf(card).value.trim();
  const now = sumOfItems(card);
  const before = now + Number(item.dataset.points) * (item.checked ? -1 : 1);
  const hadItems = appliedIn(card).length > (item.checked ? 1 : 0) || !item.checked;
  const rest = hadItems && isPoints(text) ? asNumber(text) - withinRange(before) : 0;
  pointsOf(card).value = appliedIn(card).length ? withinRange(now + rest) : "";
  edited(card);
}

function withoutItems(card, points) {
  for (const item of itemsOf(card)) item.checked = false;
  pointsOf(card).value = points;
  edited(card);
}

function offerComments() {
  const used = new Set(cards.map((card) => commentOf(card).value.trim()));
  comments.replaceChildren(...[...used].filter(Boolean).map((text) => new Option(text)));
}

function typeIn(input) {
  input.focus({ preventScroll: true });
  input.select();
}

function visit(card) {
  if (!card) return;
  if (itemsOf(card).length) card.focus({ preventScroll: true });
  else typeIn(pointsOf(card));
  // A long answer is read from its beginning.
  card.scrollIntoView({ block: card.offsetHeight < 0.8 * innerHeight ? "center" : "start" });
}

function move(card, step) {
  if (!pointsOf(card).reportValidity()) return;
  saver.leave(card);
  const at = cards.indexOf(card);
  const ahead = step > 0 ? cards.slice(at + 1) : cards.slice(0, at).reverse();
  const next = ahead.find((other) => other.offsetParent);
  if (next) visit(next);
  else if (step > 0) document.getElementById("save")?.focus();
}

// Returns what a key does on an answer, if it does anything.
function actionFor(card, event) {
  if (event.key === "Enter") return () => move(card, event.shiftKey ? -1 : 1);
  if (event.key === "Escape") return () => card.focus({ preventScroll: true });
  if (event.target === commentOf(card)) return null; // its arrows choose among earlier comments
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) return () => move(card, step);
  if (event.target === pointsOf(card)) return null;
  const item = /^[1-9]$/.test(event.key) && itemsOf(card)[event.key - 1];
  if (item) return () => item.click();
  return {
    0: () => withoutItems(card, "0"),
    Backspace: () => withoutItems(card, ""),
    p: () => typeIn(pointsOf(card)),
    c: () => commentOf(card).focus(),
  }[event.key];
}

cards.forEach(show);
const saver = saveTo ? appSaver() : offlineSaver();
for (const card of cards) {
  card.addEventListener("input", ({ target }) => {
    if (target.type === "checkbox") toggled(card, target);
    else if (target === pointsOf(card) && !target.value.trim()) withoutItems(card, "");
    else edited(card);
  });
  commentOf(card).addEventListener("change", offerComments);
  card.addEventListener("focusout", (event) => card.contains(event.relatedTarget) || saver.leave(card));
  card.addEventListener("keydown", (event) => {
    const isPlain = !(event.isComposing || event.ctrlKey || event.metaKey || event.altKey || event.isForScreen);
    const action = isPlain && actionFor(card, event);
    if (!action) return;
    event.preventDefault();
    action();
  });
}
for (const [id, name] of [["names", "with-names"], ["unmarked", "only-unmarked"]]) {
  const box = document.getElementById(id);
  page.classList.toggle(name, box.checked);
  box.addEventListener("change", () => page.classList.toggle(name, box.checked));
}
addEventListener("keydown", (event) => {
  if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  saver.saveAll();
});

history.scrollRestoration = "manual";
count();
offerComments();
const wanted = new URLSearchParams(location.search).get("student");
if (saver.askFirst) saver.askFirst.focus();
else visit(cards.find((card) => card.dataset.key === wanted) ?? firstUnmarked() ?? cards[0]);
