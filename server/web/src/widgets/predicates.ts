/** The vocabulary's predicates between two entities. */
export const PREDICATES =
  `born_in child_of depends_on dislikes founded knows leads likes lives_in located_in married_to
  member_of owns part_of reports_to sibling_of studied_at uses works_for works_on`.split(/\s+/);
