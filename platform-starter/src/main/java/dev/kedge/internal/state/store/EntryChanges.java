package dev.kedge.internal.state.store;

import java.util.List;
import java.util.UUID;

/**
 * What is written to the entries of one map. It has no condition of its own, since the map's row changes with it.
 *
 * @param map the id of that row
 * @param cleared whether all the entries that the map had go first
 * @param entries with distinct positions. Each replaces what is at its position, or removes that
 */
public record EntryChanges(UUID map, boolean cleared, List<MapEntry> entries) {}
