"use strict";

const LANG = document.documentElement.lang.slice(0, 2);
const THINKING_PAUSE = 1500; // ms before the parts not being typed are judged, which would hold up a key
const SAVING_PAUSE = 400;
const CODE_PAUSE = 1200; // longer, as saved code is run

const offline = document.getElementById("offline");
const files = [];

class ServerGone extends Error {}

async function ask(method, path, body) {
  try {
    const response = await fetch(`${path}?lang=${LANG}`, { method, body: body && JSON.stringify(body) });
    const isJson = response.headers.get("Content-Type") === "application/json";
    return isJson ? await response.json() : { problem: `HTTP ${response.status}` };
  } catch {
    throw new ServerGone();
  }
}

/** One run of `task` at a time. Calls made during a run are answered by a single further run. */
function coalesced(task) {
  let running = null;
  let again = false;
  async function loop() {
    try {
      while (again) {
        again = false;
        await task();
      }
    } catch (error) {
      if (!(error instanceof ServerGone)) throw error; // `follow` starts the task again when it is back
    } finally {
      running = null;
    }
  }
  return () => {
    again = true;
    return (running ??= loop());
  };
}

function debounced(task, pause) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(task, pause);
  };
}

const shownIn = new WeakMap();

/** Replaces an element's content, keeping the focus, and the rows that the reader has opened. */
function show(element, html) {
  if (html === undefined || shownIn.get(element) === html) return;
  shownIn.set(element, html);
  const all = (selector) => [...element.querySelectorAll(selector)];
  const open = all(".row[open]").map((row) => row.dataset.line);
  const focused = all("a, summary, button").indexOf(document.activeElement);
  element.innerHTML = html;
  for (const row of all(".row")) row.open ||= open.includes(row.dataset.line);
  const stops = all("a, summary, button");
  stops[Math.min(focused, stops.length - 1)]?.focus({ preventScroll: true });
}

/** A textarea over a mirror of its text, which gives it its height, its line numbers and its underlines. */
class Editor {
  constructor(element, onInput) {
    [this.mirror, this.area] = element.children;
    [this.before, this.area.value] = JSON.parse(element.dataset.texts);
    this.results = element.nextElementSibling;
    this.firstLine = 1;
    this.area.addEventListener("input", (event) => {
      this.draw();
      if (!event.isComposing) onInput(this);
    });
    this.area.addEventListener("compositionend", () => onInput(this));
    this.draw();
  }

  /** Underlines the faults of the rows beside it, if `judged` says that they are of this very text. */
  draw(judged = false) {
    const rows = judged ? this.results.querySelectorAll(".result:not(:has(.elsewhere)) [data-span]") : [];
    const spans = Array.from(rows, (row) => [row.className, ...JSON.parse(row.dataset.span)]);
    const lines = document.createDocumentFragment();
    for (const [index, text] of this.area.value.split("\n").entries()) {
      const number = this.firstLine + index;
      const line = lines.appendChild(document.createElement("div"));
      const characters = [...text]; // columns count code points
      line.dataset.number = number;
      let done = 0;
      for (const [kind, first, column, last, endColumn] of spans) {
        if (number < first || number > last) continue;
        const start = Math.max(number === first ? column - 1 : 0, done);
        const end = Math.max(number === last ? endColumn - 1 : characters.length, start);
        const mark = document.createElement("mark");
        mark.className = kind.includes("wrong") ? "wrong" : "unread";
        mark.append(characters.slice(start, end).join(""));
        line.append(characters.slice(done, start).join(""), mark);
        done = end;
      }
      line.append(characters.slice(done).join(""));
    }
    this.mirror.replaceChildren(lines);
  }

  /** As if typed, so that it can be undone. */
  insert(text) {
    this.area.focus();
    document.execCommand("insertText", false, text);
  }

  keepIndentation() {
    this.area.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault();
      const line = this.area.value.slice(0, this.area.selectionStart).split("\n").pop();
      this.insert("\n" + line.match(/^\s*/)[0] + (line.trimEnd().endsWith(":") ? "    " : ""));
    });
  }
}

/** The editors and results of one answer file, kept in step with the file on disk. */
class AnswerFile {
  constructor(element) {
    this.element = element;
    this.url = element.dataset.url;
    this.isCode = "code" in element.dataset;
    [this.unsaved, this.conflict] = document.getElementById(element.dataset.alerts).children;
    this.hints = {};
    this.queue = []; // the parts to judge, the most urgent first
    this.sync = coalesced(() => this.saveOrLoad().finally(showSaving));
    this.judge = coalesced(() => this.judgeQueue());
    this.rest = debounced(() => {
      this.isTyping = false;
      this.refresh();
    }, THINKING_PAUSE);
    this.saveSoon = debounced(() => this.refresh(), this.isCode ? CODE_PAUSE : SAVING_PAUSE);
    this.adopt(element.dataset.version);

    element.addEventListener("click", ({ target }) => {
      if (!target.dataset.hints) return;
      const part = target.closest(".result").dataset.part;
      this.hints[part] = Number(target.dataset.hints);
      this.enqueue([part]);
      this.judge();
    });
    this.conflict.addEventListener("click", ({ target }) => {
      if (target.name === "theirs") this.load(this.theirs);
      else if (target.name === "mine") [this.version, this.saved] = [this.theirs.version, this.theirs.text];
      else return;
      this.showConflict(null);
      this.refresh();
    });
  }

  adopt(version) {
    const editors = this.element.querySelectorAll(".editor");
    this.editors = Array.from(editors, (element) => new Editor(element, (editor) => this.typed(editor)));
    if (this.isCode) this.editors[0]?.keepIndentation();
    this.version = version;
    this.saved = this.text();
  }

  /** The whole file. Each editor learns on which line it starts. */
  text() {
    let text = "";
    for (const editor of this.editors) {
      text += editor.before;
      const firstLine = text.split("\n").length;
      if (firstLine !== editor.firstLine) {
        editor.firstLine = firstLine;
        editor.draw();
      }
      text += editor.area.value;
    }
    return text.endsWith("\n") ? text : text + "\n";
  }

  get isDirty() {
    return this.text() !== this.saved;
  }

  typed(editor) {
    showSaving();
    this.saveSoon();
    if (this.isCode) return;
    this.enqueue(partsIn(editor.results));
    this.judge();
    this.isTyping = true;
    this.rest();
  }

  async refresh() {
    await this.sync();
    if (this.isTyping) return;
    this.queue = [...new Set([...this.queue, ...partsIn(this.element)])];
    this.judge();
  }

  async saveOrLoad() {
    const text = this.text();
    if (text !== this.saved && !this.theirs) {
      const { version, problem } = await ask("PUT", this.url, { text, version: this.version });
      this.unsaved.hidden = !problem;
      this.unsaved.lastElementChild.innerHTML = problem ?? "";
      if (version) [this.version, this.saved] = [version, text];
      if (version || problem) return;
    }
    const disk = await ask("GET", this.url);
    if (disk.problem) return;
    if (disk.text === this.text()) [this.version, this.saved] = [disk.version, disk.text];
    if (disk.version !== this.version && !this.isDirty) this.load(disk);
    const wasHeldBack = this.theirs;
    this.showConflict(disk.version === this.version ? null : disk);
    if (wasHeldBack && !this.theirs) this.sync();
  }

  load(disk) {
    const active = this.editors.findIndex((editor) => editor.area === document.activeElement);
    const caret = document.activeElement.selectionStart;
    const results = partsIn(this.element).map((part) => this.result(part));
    this.element.innerHTML = disk.html;
    for (const result of results) this.result(result.dataset.part).replaceWith(result);
    this.adopt(disk.version);
    this.editors[active]?.area.focus({ preventScroll: true });
    this.editors[active]?.area.setSelectionRange(caret, caret);
  }

  showConflict(disk) {
    this.theirs = disk;
    this.conflict.hidden = !disk;
    this.conflict.querySelector("pre").textContent = disk?.text ?? "";
  }

  enqueue(parts) {
    this.queue = [...new Set([...parts, ...this.queue])];
  }

  result(part) {
    return this.element.querySelector(`.result[data-part="${part}"]`);
  }

  /** One part to a request, so that a keystroke never waits for more than one. */
  async judgeQueue() {
    while (this.queue.length) {
      const part = this.queue.shift();
      const text = this.text();
      const draft = { text: text === this.saved ? null : text, hints: this.hints[part] ?? 0 };
      this.result(part).ariaBusy = true;
      const reply = await ask("POST", `${this.url}/${part}`, draft);
      const result = this.result(part);
      result.ariaBusy = false;
      show(result, reply.html ?? reply.problem);
      show(document.querySelector(`[data-chip="${part}"]`), reply.chip);
      if (reply.status === "correct") delete this.hints[part];
      this.editors.find((editor) => editor.results.contains(result))?.draw(text === this.text());
    }
  }
}

function partsIn(element) {
  return Array.from(element.querySelectorAll(".result"), (result) => result.dataset.part);
}

function showSaving() {
  const saving = document.getElementById("saving");
  saving.textContent = saving.dataset[files.some((file) => file.isDirty) ? "unsaved" : "saved"];
}

function startExercise() {
  files.push(...Array.from(document.querySelectorAll(".answers"), (element) => new AnswerFile(element)));
  const isDirty = () => files.some((file) => file.isDirty);
  const refresh = () => Promise.all(files.map((file) => file.refresh()));
  addEventListener("beforeunload", (event) => isDirty() && event.preventDefault());
  addEventListener("blur", () => isDirty() && refresh());
  addEventListener("keydown", (event) => {
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    refresh();
  });
  addEventListener("click", async (event) => {
    const link = event.target.closest("a");
    if (!link || !isDirty()) return;
    event.preventDefault();
    await refresh();
    location.assign(link.href);
  });
  return refresh;
}

function startCourse(element) {
  const count = Number(element.dataset.count);
  let marked = 0;
  return coalesced(async () => {
    do {
      marked = Math.min(marked + 1, count);
      show(element, (await ask("GET", `/internal/progress/${marked}`)).html);
    } while (marked < count);
  });
}

function startScratch(element) {
  const [topic, example, result] = ["select", "button", ".result"].map((name) => element.querySelector(name));
  const judge = coalesced(async () => {
    const text = editor.area.value;
    result.ariaBusy = true;
    const reply = await ask("POST", "/internal/scratch", { text, topic: topic.value });
    result.ariaBusy = false;
    show(result, reply.html ?? reply.problem);
    editor.draw(text === editor.area.value);
  });
  const editor = new Editor(element.querySelector(".editor"), () => {
    judge();
    localStorage.setItem("stepcheck-scratch", editor.area.value);
  });
  editor.area.value = localStorage.getItem("stepcheck-scratch") ?? "";
  editor.draw();
  topic.addEventListener("change", judge);
  example.addEventListener("click", () => {
    const end = editor.area.value.length;
    editor.area.setSelectionRange(end, end);
    editor.insert((end ? "\n\n" : "") + example.dataset.example);
  });
  return judge;
}

/** Calls `refresh` on connecting and at each change. A hidden tab lets go, as a browser allows six connections. */
function follow(refresh) {
  let events;
  function connect() {
    events?.close();
    if (document.hidden) return;
    events = new EventSource("/internal/changes");
    events.onerror = () => (offline.hidden = false);
    events.onmessage = () => {
      offline.hidden = true;
      refresh();
    };
  }
  document.addEventListener("visibilitychange", connect);
  connect();
}

const [course, scratch] = ["progress", "scratch"].map((id) => document.getElementById(id));
follow(course ? startCourse(course) : scratch ? startScratch(scratch) : startExercise());
