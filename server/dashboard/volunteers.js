// Ranks the volunteers by their credit in one search, and fills the page of one volunteer.
import { numericChoice } from "./address.js";
import { fetchView } from "./api.js";
import { blank, card, element, figure, find, link, showHeading, tag, tile } from "./dom.js";
import { update, userText } from "./dom.js";
import { count, counted, ghzDays, quantity, unitName } from "./format.js";
import { list } from "./list.js";
import { searchPicker, showTabs } from "./picker.js";

const pick = searchPicker("volunteers");
const show = list("volunteers", "No one has joined yet.");

/** @param {{ standing: string }} volunteer */
const standingTag = ({ standing }) => standing !== "good" && tag("bad", standing);

/**
 * @param {VolunteerRow} volunteer
 * @param {boolean} inGhzDays
 */
function row(volunteer, inGhzDays) {
  const { id, rank, name, work, ghz_days, finds } = volunteer;
  return element(
    "tr",
    { "data-key": id },
    element(
      "td",
      { class: "name" },
      element("span", { class: "rank" }, work || finds ? count(rank) : "–"),
      link("volunteer", name),
      standingTag(volunteer),
    ),
    work ? figure(inGhzDays ? ghzDays(ghz_days) : quantity(work)) : blank(),
    finds ? figure(count(finds)) : blank(),
  );
}

/**
 * @param {Summary} summary
 * @param {string} match
 */
export async function refreshVolunteers({ searches, credit_search }, match) {
  const { search = "", unit = "", ghz_days = 0 } = pick(searches, credit_search) ?? {};
  const week = showTabs("volunteers", "week", [
    ["", "All time"],
    ["1", "Last week"],
  ]);
  const skip = numericChoice("volunteers");
  // A search without a unit is one that this coordinator does not know.
  const view = await fetchView("volunteers", { search: unit && search, week, match, skip });
  find("#volunteers .work").textContent = ghz_days ? "GHz-days" : unitName(unit) || "Work";
  show(
    view.volunteers.map((each) => row(each, ghz_days > 0)),
    skip,
    view,
  );
  return view.volunteers;
}

/** @param {VolunteerRow} volunteer */
export const volunteerCard = (volunteer) =>
  card([link("volunteer", volunteer.name), tag("", "volunteer"), standingTag(volunteer)], []);

/**
 * Gives an amount of credit and its unit.
 * @param {Credit} credit
 * @param {VolunteerDetails["credits"][0]} search
 */
const amount = (credit, { all, unit }) =>
  all.ghz_days ? [ghzDays(credit.ghz_days), "GHz-days"] : [quantity(credit.work), unitName(unit)];

/** @param {VolunteerDetails["credits"][0]} search */
function creditRow(search) {
  const cells = [search.all, search.week].map((credit) => {
    const more = `${counted(credit.finds, "find")} · rank ${count(credit.rank)}`;
    if (!credit.work && !credit.finds) return blank();
    return figure(amount(credit, search).join(" "), element("small", {}, more));
  });
  return element("tr", { "data-key": search.search }, element("td", {}, search.search), ...cells);
}

/** @param {VolunteerDetails} volunteer */
export function showVolunteer(volunteer) {
  const { name, credits, units_done } = volunteer;
  const [main] = credits;
  /** @param {"all" | "week"} period */
  const finds = (period) => credits.reduce((sum, each) => sum + each[period].finds, 0);
  const [value, unit] = main ? amount(main.all, main) : ["0", ""];
  showHeading([userText(name), standingTag(volunteer)], ["Volunteer"]);
  update(find("#summary"), [
    tile("Finds", count(finds("all")), "", `${count(finds("week"))} in the last week`),
    tile("Credit", value, unit, main ? `${amount(main.week, main)[0]} in the last week` : false),
    tile("Rank", main ? count(main.all.rank) : "–", "", main ? `in ${main.search}` : false),
    tile("Units done", count(units_done), ""),
  ]);
  update(find("#credit tbody"), credits.map(creditRow));
}
