// The questionnaire's pages. sitting.js keeps the answers.
const SETTLE = 500; // ms in which a new page ignores taps: they were meant for the page before
const SLOW = 1500; // ms after which the page says that it is waiting for the server
const AWAY = 10 * 60 * 1000; // ms of silence, after which someone else may be at the device
const THUMB = 28; // px, the width of a slider's thumb
const DRAG = 10; // px that a finger must move along a slider before it drags it
const { words } = survey;
const main = document.querySelector("main");
const warning = document.querySelector("[role=alert]");
const notice = document.querySelector("[role=status]");
let settling, away, busy;

// In a line that runs from the right, -3 would show as 3-, unless it is set apart.
function signsInFront(text) {
  if (survey.direction !== "rtl" || typeof text !== "string") return text;
  return text.replace(/(^|[\s(:])([-−+]\d+(?:\.\d+)?)/g, "$1\u2066$2\u2069");
}

// Strings become text nodes, never markup.
function make(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean).map(signsInFront));
  return node;
}

const paragraph = (text) => make("p", {}, text);
const link = (href, text) => href && make("a", { href, className: "button", rel: "noreferrer" }, text);
const isUnderWay = (sitting) => sitting?.done.length && !sitting.finished;
const isPractice = (page) => page.extra === "practice";
const counted = (text, n, total) => text.replaceAll("{n}", n).replaceAll("{total}", total);

function show(...nodes) {
  main.replaceChildren(...nodes.filter(Boolean));
  main.oninput = null;
  warning.textContent = "";
  main.focus({ preventScroll: true });
  scrollTo(0, 0);
  clearTimeout(away);
  settle();
}

function settle() {
  clearTimeout(settling);
  main.className = "settling";
  settling = setTimeout(() => (main.className = ""), SETTLE);
}

// No answer can be changed while it is on its way. Returns the function that ends the wait.
function waiting() {
  main.inert = true;
  warning.textContent = "";
  const slow = setTimeout(() => (notice.textContent = words.waiting), SLOW);
  return () => {
    clearTimeout(slow);
    main.inert = false;
    notice.textContent = "";
  };
}

function button(text, action, className = "") {
  const node = make("button", { type: "button", className }, text);
  node.onclick = async () => {
    if (busy) return;
    busy = node.disabled = true;
    try {
      await action();
    } catch (error) {
      if (error.cause === UNKNOWN) unknownPage();
      else if (state?.leaving) warning.textContent = words.not_withdrawn;
      else warning.textContent = error.cause ? words.not_saved : words.not_confirmed;
    }
    busy = node.disabled = false;
  };
  return node;
}

function choices(name, question, options, ...below) {
  const points = options.map(([value, text]) =>
    make("label", {}, make("input", { type: "radio", name, value }), text),
  );
  const wordy = options.some(([, text]) => text.length > 2) && options.map(([, text]) => text).join("").length > 24;
  const row = make("div", { className: wordy ? "points tall" : "points" }, ...points);
  return make("fieldset", {}, make("legend", {}, question), row, ...below);
}

// A range always holds some value, so it counts as unanswered, and shows no thumb, until touched.
function slider(name, question, { points, step }, ...below) {
  const [min, max] = points.map(({ value }) => value);
  const range = { type: "range", name, min, max, step, className: "unset" };
  const input = make("input", { ...range, ariaLabel: question, ariaValueText: words.slider });
  const shown = make("output", { ariaHidden: true }, words.slider);
  input.value = (min + max) / 2;
  input.oninput = () => {
    input.className = "";
    input.ariaValueText = null;
    shown.textContent = signsInFront(input.value);
  };
  return make("fieldset", {}, make("legend", {}, question), shown, track(input), ...below);
}

// A browser's own slider jumps to any finger that lands on it, even one that means to scroll.
// So the range takes only keys, and this wrapper takes a tap, or a drag along the line.
function track(input) {
  const node = make("div", { className: "track" }, input);
  let pressed = null; // where the pointer went down on it, until it is lifted or turns away
  let dragging = false;
  const moveTo = ({ clientX }) => {
    const { left, width } = input.getBoundingClientRect();
    const fromLeft = (clientX - left - THUMB / 2) / (width - THUMB);
    const along = survey.direction === "rtl" ? 1 - fromLeft : fromLeft;
    input.value = Number(input.min) + (input.max - input.min) * along;
    input.dispatchEvent(new Event("input", { bubbles: true }));
    input.focus({ preventScroll: true });
  };
  node.onclick = (event) => event.target === node && moveTo(event); // not a screen reader's click
  node.onpointerdown = (event) => {
    if (event.button !== 0 || !event.isPrimary) return;
    pressed = event;
    dragging = event.pointerType === "mouse";
    node.setPointerCapture(event.pointerId);
  };
  node.onpointermove = (event) => {
    if (event.pointerId !== pressed?.pointerId) return;
    const sideways = Math.abs(event.screenX - pressed.screenX);
    const upright = Math.abs(event.screenY - pressed.screenY);
    if (!dragging && Math.max(sideways, upright) < DRAG) return;
    dragging ||= sideways > 2 * upright;
    if (dragging) moveTo(event);
    else pressed = null;
  };
  node.onpointerup = node.onpointercancel = () => (pressed = null);
  return node;
}

// A field of type "number" would drop the digits of other scripts without a word.
function numberField(name, question, inputMode = "text") {
  const field = make("input", { type: "text", name, inputMode, dir: "ltr", autocomplete: "off", ariaLabel: question });
  return make("fieldset", {}, make("legend", {}, question), field);
}

// Unicode keeps the digits of each script in a row, from 0 to 9.
function digitValue(digit) {
  let before = 0;
  while (/\p{Nd}/u.test(String.fromCodePoint(digit.codePointAt(0) - before - 1))) before += 1;
  return before % 10;
}

// A number in any script, or else NaN. So is 1,200, which may be either of two numbers.
function asNumber(text) {
  const digits = text.normalize("NFKC").replace(/\p{Cf}/gu, "").trim().replace(/\p{Nd}/gu, digitValue);
  const plain = digits.replace("−", "-").replace(/٫|,(?!\d{3}$)/, ".");
  return /^[-+]?(\d{1,14}\.?|\d{0,14}\.\d+)$/.test(plain) ? Number(plain) : NaN;
}

function chosen(name) {
  return main.querySelector(`[name="${name}"]:is(:checked, [type=range]:not(.unset), [type=text])`)?.value.trim() || null;
}

const answerTo = (question) => chosen(question.querySelector("input").name);

// Whether none of these questions is at fault. If some are, the page points them out.
function allPass(questions, isAtFault, message) {
  const faulty = questions.filter((question) => isAtFault(answerTo(question)));
  if (!faulty.length) return true;
  warning.textContent = message;
  faulty.forEach((question) => (question.className = "missing"));
  faulty[0].querySelector("input").focus({ preventScroll: true });
  faulty[0].scrollIntoView({ block: "center" });
  settle(); // the page has moved under the finger
}

const answered = (questions) => allPass(questions, (answer) => answer === null, words.unanswered);

// A page of questions. What is chosen on it outlasts a reload.
function showQuestions(position, ...nodes) {
  const total = survey.lists[state.list].length;
  const progress = make("progress", { value: state.done.length, max: total, ariaHidden: true });
  const count = position && make("span", {}, position);
  const told = [make("summary", {}, words.reread), paragraph(words.instructions)];
  const instructions = make("details", { className: "instructions" }, ...told);
  const stop = button(words.stop, () => pausePage(true), "quiet");
  show(make("div", { className: "position" }, count, progress, stop), ...nodes, instructions);
  // Under other ends, the same choice may mean the opposite.
  if (state.drafted_under !== survey.wording) update(() => ({ draft: {}, drafted_under: survey.wording }));
  for (const input of main.querySelectorAll("input")) {
    const drafted = state.draft?.[input.name] ?? "";
    if (input.type === "radio") input.checked = input.value === drafted;
    else if (drafted) Object.assign(input, { value: drafted }).oninput?.();
  }
  const watch = () => {
    clearTimeout(away);
    if (!account) away = setTimeout(pausePage, AWAY);
  };
  watch();
  main.oninput = ({ target }) => {
    update(({ draft }) => ({ draft: { ...draft, [target.name]: target.value } }));
    target.closest("fieldset").className = "";
    if (!main.querySelector(".missing")) warning.textContent = "";
    watch();
  };
}

function advance() {
  const arrived = state.pending === "finish" ? state.finished : state.done.includes(state.pending);
  const late = state.too_late || arrived;
  const notErased = state.not_erased;
  update(() => ({ paused: false, leaving: false, not_erased: null, ...(late && { too_late: false, pending: null }) }));
  claim(state);
  const page = nextPage();
  if (state.withdrawn) declinedPage(true);
  else if (page) storyPage(page);
  else if (state.finished) lastPage();
  else aboutYouPage();
  if (late) warning.textContent = words.already_saved;
  if (notErased === "finished_before") warning.textContent = whyNotErased(notErased);
}

// It gives the name that `ironylab erase` takes.
const whyNotErased = (why) => `${words[why]}\n${account || state.participant}`;

// The person may have withdrawn in another browser, or the server may be on another log.
// The page cannot tell which, and so does not send them away.
function unknownPage() {
  const anew = () => {
    if (account) forget(state); // or a withdrawal that still waits would erase the new sitting
    else release(state);
    consentPage();
  };
  const text = state.not_erased ? whyNotErased(state.not_erased) : words.not_found;
  show(paragraph(text), button(words.retry, arrive), button(words.begin_anew, anew, "quiet"));
}

function consentPage() {
  state = null;
  show(
    make("h1", {}, words.title),
    ...[words.consent, words.instructions, words.consent_question].map(paragraph),
    button(words.agree, begin),
    button(words.decline, decline, "quiet"),
    !survey.served && keptAnswers(),
  );
}

// The consent page may be a tab that was left open, while a sitting went on in another.
async function begin() {
  state = current();
  if (!account && isUnderWay(state)) return pausePage();
  await agree();
  advance();
}

async function decline() {
  if (!account && !tabsOwn()) return declinedPage(false);
  try {
    await resume();
  } catch (error) {
    if (state?.done.length) throw error;
    if (state) update(() => ({ leaving: true }));
    return declinedPage(Boolean(state));
  }
  if (state) await leave();
  else declinedPage(false);
}

async function leave() {
  const losesAnswers = state.done.length && !state.finished;
  if (losesAnswers && !confirm(words.withdraw_question)) return;
  await withdraw();
  if (state.not_erased === "not_in_log") unknownPage();
  else advance();
}

function declinedPage(saved) {
  const url = survey.ending.decline_url;
  show(
    paragraph(saved ? words.withdrawn : words.declined),
    link(url, words.decline_link) || (linked("PROLIFIC_PID") && paragraph(words.return_submission)),
    nextPerson(),
  );
}

// The sitting before stays where it is kept. An id in the link belongs to one person only.
function nextPerson() {
  const handOver = () => {
    const last = current();
    if (isUnderWay(last) && !last.leaving && !confirm(words.again_question)) return;
    if (last) release(last);
    consentPage();
    if (last?.leaving) warning.textContent = words.withdrawal_waits;
  };
  return !account && button(words.again, handOver, "quiet");
}

// Shown when someone presses Stop, and whenever it is unsure who is at the device.
function pausePage(asked = false) {
  update(() => ({ paused: true }));
  if (state.withdrawn) return declinedPage(true);
  if (state.finished) return show(paragraph(words.finished_here), nextPerson(), button(words.that_was_me, advance, "quiet"));
  show(
    paragraph(counted(words.under_way, state.done.length, survey.lists[state.list].length)),
    button(words.go_on, advance),
    nextPerson(),
    asked && button(words.withdraw, leave, "quiet"),
  );
}

function onScale({ code, text, task }) {
  const scale = survey.scales?.[task ?? ""] ?? { points: survey.scale };
  const labels = scale.points.filter(({ label }) => label);
  const ends = make("div", { className: "ends" }, ...labels.map(({ value, label }) => make("span", {}, `${value}: ${label}`)));
  if (scale.step) return slider(code, text, scale, ends);
  // Two answers, or points that all have words, say them on the buttons.
  if (task && labels.length === scale.points.length) return choices(code, text, labels.map(Object.values));
  return choices(code, text, scale.points.map(({ value }) => [value, String(value)]), ends);
}

function storyPage(page) {
  const questions = page.rows.map(onScale);
  const submit = () => answered(questions) && saveAnswers(page, page.rows.map(({ code }) => Number(chosen(code)))).then(advance);
  const lines = page.text.split("\n").flatMap((line, k) => [k && "\n", make("span", {}, line)]);
  const story = make("p", { className: "story" }, ...lines);
  const pages = survey.lists[state.list];
  const practice = pages.filter(isPractice).length;
  const position = counted(words.position, state.done.length + 1 - practice, pages.length - practice);
  showQuestions(isPractice(page) ? words.practice : position, story, ...questions, button(words.next, submit));
}

// The answer that the link gives to a question about the person, if it is one that can be given.
function fromLink({ name, choices }) {
  const given = linked(name);
  if (!choices.length) return Number.isNaN(asNumber(given)) ? null : given;
  return choices.find(([value]) => value.toLowerCase() === given.toLowerCase())?.[0] ?? null;
}

function aboutYouPage() {
  const all = survey.about ?? [];
  const field = ({ name, text, choices: options }) => (options.length ? choices(name, text, options) : numberField(name, text));
  const own = all.filter((about) => fromLink(about) === null).map(field);
  const numbers = own.filter((question) => question.querySelector("[type=text]"));
  const age = numberField("age", words.age, "numeric");
  const gender = choices("gender", words.gender, Object.entries(words.genders));
  const isAge = (years) => Number.isInteger(years) && years > 0 && years < 130;
  const value = (about) => (about.choices.length ? String : asNumber)(fromLink(about) ?? chosen(about.name));
  const submit = async () => {
    if (!answered(own)) return;
    if (!allPass(numbers, (answer) => Number.isNaN(asNumber(answer)), words.not_a_number)) return;
    if (!allPass([age], (answer) => answer && !isAge(asNumber(answer)), words.not_an_age)) return;
    const about = Object.fromEntries(all.map((each) => [each.name, value(each)]));
    await finish({ age: chosen("age") && asNumber(chosen("age")), gender: chosen("gender"), about });
    advance();
  };
  showQuestions(null, ...own, age, gender, button(words.finish, submit));
}

function completion({ completion_code: code, completion_url: url }) {
  const shown = code && make("p", {}, words.completion_code, "\n", make("code", {}, code));
  return make("div", {}, shown, link(url, words.completion_link));
}

function download(name, sittings) {
  const href = URL.createObjectURL(new Blob([asCsv(sittings)], { type: "text/csv" }));
  make("a", { href, download: `answers-${name}.csv` }).click();
}

function lastPage() {
  if (survey.served) return show(paragraph(words.thanks), completion(state.ending ?? {}), nextPerson());
  const after = make("div", { hidden: !state.downloaded }, completion(survey.ending), nextPerson());
  const handIn = () => {
    download(state.participant.slice(0, 8), [state]);
    update(() => ({ downloaded: true }));
    after.hidden = false;
    settle();
  };
  show(paragraph(words.hand_in), button(words.download, handIn), after);
}

// A page cannot know whether a download was saved, so nothing is erased until the researcher says.
function keptAnswers() {
  let sittings = keptSittings();
  const eraseAll = () => {
    if (!confirm(words.erase_question)) return;
    // Only what the file holds: another tab may have gone on since.
    const same = (sitting) => recall(sittingKey(sitting.participant))?.touched === sitting.touched;
    sittings.filter(same).forEach(({ participant }) => remember(sittingKey(participant), null));
    consentPage();
  };
  const erase = Object.assign(button(words.erase, eraseAll, "quiet"), { hidden: true });
  const downloadAll = () => {
    sittings = keptSittings();
    download(`all-${sittings[0].participant.slice(0, 8)}`, sittings);
    erase.hidden = false;
  };
  const summary = make("summary", {}, counted(words.kept, sittings.length));
  return sittings.length && make("details", {}, summary, button(words.download_all, downloadAll, "quiet"), erase);
}

async function arrive() {
  try {
    await resume();
  } catch (error) {
    if (error.cause === UNKNOWN) return unknownPage();
    return show(paragraph(state?.leaving ? words.not_withdrawn : words.no_connection), button(words.retry, arrive));
  }
  if (!state) return consentPage();
  const reloaded = performance.getEntriesByType("navigation")[0]?.type === "reload";
  const samePerson = account || (reloaded && tabsOwn() && !state.paused && Date.now() - state.touched < AWAY);
  if (samePerson || (state.finished && !survey.served)) advance();
  else pausePage();
}

// Where the browser stores nothing, closing the offline page would lose the answers.
addEventListener("beforeunload", (event) => {
  if (!survey.served && unstored.size && keptSittings().some(({ downloaded }) => !downloaded)) event.preventDefault();
});
document.title = words.title;
document.documentElement.lang = survey.language;
document.documentElement.dir = survey.direction;
arrive();
