// A sitting: whose it is, and where its answers are kept. Served by `ironylab collect`, the
// server's log is the record; opened as a file, the browser's storage is. survey.js has the pages.
const lists = Object.keys(survey.lists);
const account = linked("PROLIFIC_PID") || linked("id");
const currentKey = `ironylab-${survey.id}-${account}`; // names the sitting of this link's id
const sittingKey = (participant) => `ironylab-${survey.id}/${participant}`;
const turnKey = `ironylab-${survey.id}:turn`;
const unstored = new Map(); // what the browser refused to store: it lasts as long as the page
const UNKNOWN = 409; // the server's status when its log has no such sitting
let state = null;

// A value from the link, in whatever script.
function linked(name) {
  let value = location.search.match(new RegExp(`[?&]${name}=([^&]*)`, "i"))?.[1] ?? "";
  try {
    value = decodeURIComponent(value.replaceAll("+", " "));
  } catch {
    // Escapes that are not UTF-8 still tell people apart as they stand.
  }
  // A placeholder that was never filled in would make everyone the same person.
  if (/[{}]|%7B|^%\w{3,}%$|^PROLIFIC_PID$/i.test(value)) return "";
  return [...value.normalize().replace(/\p{Cc}/gu, "").trim()].slice(0, 256).join("");
}

function recall(key) {
  try {
    return JSON.parse(unstored.get(key) ?? localStorage.getItem(key));
  } catch {
    return null;
  }
}

function remember(key, value) {
  try {
    if (value) localStorage.setItem(key, JSON.stringify(value));
    else localStorage.removeItem(key);
    unstored.delete(key);
  } catch {
    unstored.set(key, JSON.stringify(value));
  }
}

// The sitting that was begun or taken up in this tab. The tab's history outlasts a reload.
function tabsOwn() {
  const sitting = recall(sittingKey(history.state?.participant));
  return sitting?.withdrawn ? null : sitting;
}

function claim(sitting) {
  history.replaceState(sitting && { participant: sitting.participant }, "");
}

// The sitting that this link has in this browser, if any. With no id, each tab may have its own.
function current() {
  if (!account && tabsOwn()) return tabsOwn();
  const named = recall(currentKey);
  if (named?.done) adopt({ account, ...named }); // the first release kept the whole sitting here
  return named && recall(sittingKey(named.participant));
}

// The sitting of whoever is here, for certain. With no id, another tab's may be someone else's.
const certainlyOwn = () => (account ? current() : tabsOwn());

function adopt(sitting) {
  remember(sittingKey(sitting.participant), sitting);
  remember(currentKey, { participant: sitting.participant });
  return sitting;
}

// The sitting stays where it is kept, but neither this tab nor the link leads to it any more.
function release({ participant }) {
  if (recall(currentKey)?.participant === participant) remember(currentKey, null);
  if (history.state?.participant === participant) claim(null);
}

function newSitting() {
  const bytes = [...crypto.getRandomValues(new Uint8Array(16))];
  const participant = bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("");
  const drawn = lists[Math.floor(Math.random() * lists.length)];
  const list = [linked("list"), recall(turnKey), drawn].find((number) => lists.includes(number));
  return { participant, account, list, began: Date.now(), done: [], answers: {} };
}

// Each change starts from what is stored, so that a tab left open undoes nothing.
function update(change = () => ({})) {
  state = recall(sittingKey(state.participant)) ?? state;
  if (state.withdrawn) return;
  Object.assign(state, change(state), { touched: Date.now() });
  remember(sittingKey(state.participant), state);
}

// The server's word on a sitting: empty if it knows of none. An error's cause is the server's
// refusal; without one, nobody knows whether the request arrived.
async function send(event, sitting, fields) {
  const done = waiting();
  try {
    const response = await fetch(event, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ participant: sitting.participant, account: sitting.account ?? account, ...fields }),
      signal: AbortSignal.timeout?.(20000),
    });
    if (response.ok) return await response.json();
    // Any other status is a proxy's, which may have passed the request on.
    throw new Error(event, { cause: [400, UNKNOWN, 503].includes(response.status) && response.status });
  } finally {
    done();
  }
}

// `pending` outlasts a reload, so that the person can be told if the request did arrive.
async function report(event, fields) {
  update(() => ({ pending: fields?.page ?? event }));
  if (state.withdrawn) return;
  // The page names its own wording, since the server may have been given another meanwhile.
  const told = await send(event, state, { ...fields, wording: survey.wording });
  if (told.withdrawn) state = forget(state);
  else update(() => ({ ending: null, pending: null, ...told }));
}

// Take up the sitting that this browser, or this id in another browser, has begun.
async function resume() {
  state = current();
  if (!survey.served) return;
  await sendWithdrawals();
  state = current();
  if (!state && !account) return;
  const sitting = state ?? newSitting();
  const hasAnswers = sitting.done.length > 0 && Boolean(account || !sitting.finished);
  const told = await send("resume", sitting, { has_answers: hasAnswers });
  if (told.list) {
    state = adopt({ ...sitting, ending: null, ...told });
    return;
  }
  // The server may be on the wrong log, so the sitting is kept for when it is back on the right one.
  if (hasAnswers && !told.withdrawn) throw new Error("resume", { cause: UNKNOWN });
  if (state?.finished) release(state);
  else if (state) forget(state);
  state = null;
}

// Send each withdrawal in this browser that has not arrived, whoever is at the device now.
async function sendWithdrawals() {
  for (const sitting of storedSittings().filter(({ leaving }) => leaving)) {
    // Nobody is asked to confirm one that loses no answers, so it must not erase later ones.
    const goesOn = !sitting.done.length && (await send("resume", sitting)).done?.length;
    if (goesOn) remember(sittingKey(sitting.participant), { ...sitting, leaving: false });
    else conclude(sitting, await send("withdraw", sitting));
  }
}

async function agree() {
  const begun = certainlyOwn();
  const goesOn = begun && (account || (survey.served && !begun.done.length));
  state = adopt(goesOn ? { ...begun, leaving: false } : newSitting());
  claim(state);
  if (!survey.served) return;
  await sendWithdrawals();
  await report("start");
}

// The first answers to a page stand, and different ones are `too_late`.
async function saveAnswers(page, values) {
  if (survey.served) return report("answer", { page: page.code, values });
  update(({ done, answers, wordings }) => {
    if (done.includes(page.code)) return { too_late: String(answers[page.code]) !== String(values) };
    return {
      done: [...done, page.code],
      answers: { ...answers, [page.code]: values },
      wordings: { ...wordings, [page.code]: survey.wording },
    };
  });
}

async function finish(told) {
  if (survey.served) await report("finish", told);
  else {
    const seconds = Math.round((Date.now() - state.began) / 1000);
    update(({ finished, age, gender, about = {}, wordings }) => {
      if (finished) return { too_late: JSON.stringify({ age, gender, about }) !== JSON.stringify(told) };
      return { ...told, seconds, finished: true, wordings: { ...wordings, finish: survey.wording } };
    });
    remember(turnKey, lists[(lists.indexOf(state.list) + 1) % lists.length]);
  }
  update(() => ({ draft: {} }));
}

async function withdraw() {
  update(() => ({ leaving: true })); // if the server is not reached, it is sent again later
  const offline = { finished: state.finished, withdrawn: !state.finished };
  state = conclude(state, survey.served ? await send("withdraw", state) : offline);
}

// What became of a withdrawal. Only the researcher can erase a sitting that is finished, or one
// that is in another log than the server's. `not_erased` names the words that say so.
function conclude(sitting, told) {
  if (told.withdrawn || (!told.finished && !sitting.done.length)) return forget(sitting);
  const why = told.finished ? "finished_before" : "not_in_log";
  // One that met the wrong log goes on waiting for the right one.
  const concluded = { ...sitting, ...told, leaving: !told.finished, not_erased: why };
  remember(sittingKey(sitting.participant), concluded);
  return concluded;
}

// What stays in the browser only tells any other tab that the sitting is over.
function forget({ participant, list }) {
  const over = { participant, list, withdrawn: true, done: [], answers: {} };
  remember(sittingKey(participant), over);
  release(over);
  return over;
}

// Random numbers that depend only on a text: an FNV-1a hash, stepped and mixed.
function seeded(text) {
  let seed = [...text].reduce((hash, letter) => Math.imul(hash ^ letter.codePointAt(0), 16777619), 2166136261);
  const mix = (x) => Math.imul(x ^ (x >>> 16), 0x45d9f3b);
  return () => mix(mix(mix((seed = (seed + 0x9e3779b9) | 0)))) >>> 0;
}

// A random order in which a story comes back only after all the others. It is drawn from the id,
// so that a second browser goes on in the same order.
function randomOrder(pages, person) {
  const random = seeded(`${survey.id} ${person.toLowerCase()}`);
  const shuffled = (items) =>
    items
      .map((item) => [random(), item])
      .sort((a, b) => a[0] - b[0])
      .map(([, item]) => item);
  const stories = shuffled([...new Set(pages.map((page) => page.story))]);
  const versions = stories.map((story) => shuffled(pages.filter((page) => page.story === story)));
  versions.sort((a, b) => b.length - a.length);
  return versions[0].flatMap((_, round) => versions.flatMap((own) => own[round]?.code ?? []));
}

function nextPage() {
  const pages = survey.lists[state.list];
  const stored = pages.some((page) => page.code === state.order?.[0]); // by the first release
  const order = stored ? state.order : randomOrder(pages, account || state.participant);
  const code = [...pages.filter(isPractice).map((page) => page.code), ...order].find((code) => !state.done.includes(code));
  return pages.find((page) => page.code === code);
}

function storedSittings() {
  const keys = new Set(unstored.keys());
  try {
    Object.keys(localStorage).forEach((key) => keys.add(key));
  } catch {
    // Then `unstored` has them all.
  }
  const sittings = [...keys].filter((key) => key.startsWith(sittingKey(""))).map(recall);
  return sittings.filter(Boolean);
}

// Every sitting with answers that this browser holds, finished or not.
function keptSittings() {
  const answered = storedSittings().filter(({ done }) => done.length);
  return answered.sort((a, b) => a.began - b.began);
}

// The wordings that a person saw, named as `wording_of_each` in store.py names them.
function wordingOf({ done, finished, wordings = {} }) {
  const unrecorded = survey.wording ? `${survey.language}-unrecorded` : "";
  const parts = finished ? [...done, "finish"] : done;
  const seen = new Set(parts.map((part) => wordings[part] ?? unrecorded));
  return [...seen].sort().join("+");
}

function ratingRows(sitting) {
  const { participant, account, list, finished = false, seconds, age, gender, about = {}, done, answers } = sitting;
  const rows = survey.lists[list]
    .filter((page) => page.code in answers)
    .flatMap((page) => page.rows.map((row, i) => ({ ...page, ...row, place: done.indexOf(page.code) + 1, rating: answers[page.code][i] })));
  const attention_passed = rows.every((row) => row.task || row.rating === row.expected);
  const practice = survey.lists[list].filter(isPractice).length;
  const told = Object.fromEntries((survey.about ?? []).map(({ name }) => [name, about[name]]));
  const person = { participant, account, list, language: survey.language, finished, seconds, attention_passed, age, gender, ...told };
  person.questionnaire_wording = wordingOf(sitting);
  return rows
    .filter((row) => row.task)
    .map(({ story, condition, task, rating, code, place }) => ({ ...person, position: place - practice, story, condition, task, rating, text_fingerprint: survey.texts[code] }));
}

function asCsv(sittings) {
  const table = sittings.flatMap(ratingRows);
  // Text that a spreadsheet would run as a formula gets an apostrophe.
  const cell = (value) =>
    typeof value === "string" ? `"${value.replace(/^(?=[=+\-@])/, "'").replaceAll('"', '""')}"` : (value ?? "");
  const lines = [Object.keys(table[0]), ...table.map(Object.values)];
  return "\ufeff" + lines.map((line) => line.map(cell).join(",") + "\r\n").join("");
}
