// Lists each volunteer's credit, for one search at a time.
import { blank, element, figure, find, progress, userText } from "./dom.js";
import { count, counted, percent, quantity } from "./format.js";
import { list } from "./list.js";
import { picker } from "./picker.js";

const pick = picker("#volunteers");

/** @param {VolunteerRow} volunteer */
function row({ id, rank, name, standing, workers, work, share, units_done }) {
  const units = `${counted(units_done, "unit")} in all searches`;
  return element(
    "tr",
    { "data-key": id },
    element(
      "td",
      { class: "name" },
      element("span", { class: "rank" }, work ? count(rank) : "–"),
      userText(name),
      standing !== "good" && element("span", { class: "tag bad" }, standing),
    ),
    figure(count(workers)),
    work ? element("td", { class: "figure", title: units }, quantity(work)) : blank(),
    figure(progress(share, percent(share))),
  );
}

const refreshList = list("volunteers", "No one has joined yet.", (view) =>
  view.volunteers.map(row),
);

/** @param {Summary} summary */
export function refreshVolunteers({ searches }) {
  const { search, unit } = pick(searches);
  find("#volunteers .work").textContent = unit ? `Work (${unit})` : "Work";
  // A search without a unit is one that this coordinator does not know.
  return refreshList({ search: unit && search });
}
