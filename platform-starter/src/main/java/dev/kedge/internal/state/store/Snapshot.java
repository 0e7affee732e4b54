package dev.kedge.internal.state.store;

import java.util.Map;
import java.util.UUID;

/** Those of the marks and rows asked for that exist, by id. No row is older than a mark. */
public record Snapshot(Map<MarkId, Mark> marks, Map<UUID, StateRow> rows, long watermark) {}
