package dev.kedge.internal.state.store;

import java.util.List;

/**
 * What is written together or not at all.
 *
 * @param now when the marks count as written
 * @param marks none may exist, or be here twice
 * @param inserts none may exist
 * @param updates each must still have the version that was read
 * @param deletes each must still have the version that was read
 * @param openUntil the bolt's watermark must be below this, and stay so until the commit; or {@link StateRow#NEVER}
 */
public record Changes(
        Namespace namespace,
        long now,
        List<Mark> marks,
        List<StateRow> inserts,
        List<Update> updates,
        List<StateRow> deletes,
        long openUntil) {

    public record Update(long readVersion, StateRow row) {}
}
