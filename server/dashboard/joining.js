// Introduces the search, and tells a stranger how to join it: the packages, and the exact commands
// for the chosen one.
import { server } from "./address.js";
import { CallError, fetchJson } from "./api.js";
import { element, find, update, userText } from "./dom.js";
import { counted, moment, seconds, sentence, shellWord } from "./format.js";

/** @typedef {{ secret: string, isOpen: boolean, words: string }} Invite */

const panel = find("#joining");
const nameBox = /** @type {HTMLInputElement} */ (find("input[required]", panel));
/** @type {About} */
let about;
let link = "";

/** @param {string} contact */
function contactOf(contact) {
  const isMail = /^[\w.+-]+@[\w-]+(\.[\w-]+)+$/.test(contact);
  if (!isMail && !/^https?:\/\/\S+$/.test(contact)) return userText(contact);
  return element("a", { href: isMail ? `mailto:${contact}` : contact, rel: "noreferrer" }, contact);
}

/** Fetches and shows the search's title, description and contact, which anyone may read. */
export async function loadAbout() {
  about = await fetchJson("v1/about");
  find("h1 bdi").textContent = about.title || "divvy";
  find("#version").textContent = `divvy ${about.version}`;
  update(find("#about"), [
    ...(about.about ? [element("p", { dir: "auto" }, about.about)] : []),
    ...(about.contact ? [element("p", {}, "Contact: ", contactOf(about.contact))] : []),
  ]);
  return about;
}

/**
 * The secret goes in the body of a POST, which no proxy logs.
 * @param {string} secret
 * @returns {Promise<Invite>}
 */
export async function checkInvite(secret) {
  secret = secret.replace(/[>)"'.,;\s].*/, "").slice(0, 100);
  try {
    const { uses, used, expires_at } = await fetchJson("v1/invite-checks", { invite: secret });
    const [left, end] = [counted(uses - used, "more account"), moment(seconds(expires_at))];
    return { secret, isOpen: true, words: `Your link can make ${left}, until ${end}.` };
  } catch (error) {
    if (!(error instanceof CallError) || error.status !== 403) throw error;
    return { secret, isOpen: false, words: sentence(error.message) };
  }
}

/**
 * Returns the command that installs a package, and then the program's path.
 * @param {string} file
 */
function installing(file) {
  if (file.endsWith(".deb")) return [`sudo apt install ./${file}`, "divvy"];
  if (file.endsWith(".rpm")) return [`sudo dnf install ./${file}`, "divvy"];
  return [`mkdir -p divvy && tar -xzf ${file} -C divvy --strip-components=1`, "divvy/bin/divvy"];
}

/** The commands are joined by &&, so that nothing runs from a package with the wrong checksum. */
function showCommands() {
  const picked = /** @type {HTMLInputElement | null} */ (panel.querySelector(":checked"));
  const chosen = about.downloads.find((each) => each.name === picked?.value);
  const [install, program] = chosen ? installing(chosen.name) : ["", "divvy"];
  const download = chosen && [
    `curl -fLO --retry 5 ${shellWord(`${server}/downloads/${chosen.name}`)}`,
    `echo '${chosen.sha256}  ${chosen.name}' | sha256sum -c`,
    install,
  ];
  const name = shellWord(nameBox.value.trim() || "YOUR-NAME");
  const joining = `${program} join ${link ? shellWord(link) : "'YOUR-LINK'"} --name ${name}`;
  const text = [...(download ?? []), joining, `${program} work`].join(" &&\n");
  if (find("pre", panel).textContent !== text) find("pre", panel).textContent = text;
}

/** @param {About["downloads"][0]} file */
function packageItem({ name, bytes, sha256 }) {
  return element(
    "label",
    { "data-key": name },
    element("input", { type: "radio", name: "package", value: name }),
    element(
      "span",
      {},
      element("a", { href: `downloads/${name}`, download: "" }, name),
      element("small", {}, `${(bytes / 1e6).toFixed(1)} MB · SHA-256 ${sha256}`),
    ),
  );
}

/** A tarball is chosen to begin with, as it runs on any Linux and needs no root. */
function showPackages() {
  const none = element("p", {}, "The operator has put no package here. Ask for one.");
  update(find(".packages", panel), about.downloads.length ? about.downloads.map(packageItem) : [none]);
  const usual = panel.querySelector("[value$='.tar.gz']") ?? panel.querySelector("[type=radio]");
  if (usual instanceof HTMLInputElement && !panel.querySelector(":checked")) usual.checked = true;
}

/** @param {Invite | null} invite */
export function showJoining(invite) {
  link = invite?.isOpen ? `${server}/#join=${invite.secret}` : "";
  const words = invite?.words ?? "You need a link to join. Ask the operator for one.";
  const whom = !link && about.contact ? [" Contact: ", contactOf(about.contact)] : [];
  const notice = find(".invite", panel);
  notice.className = `invite ${!invite ? "" : link ? "good" : "bad"}`;
  update(notice, [element("span", {}, words, ...whom)]);
  find("ol", panel).hidden = invite !== null && !link;
  showPackages();
  showCommands();
}

panel.addEventListener("input", showCommands);
