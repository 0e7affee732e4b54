package dev.kedge.internal.state.change;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.UUID;

/**
 * What one change means.
 *
 * @param id the same in every replica and run, and another for any other change, so that a setting which names it and
 *     is left in place does no harm
 */
record Notice(String id, String text) {

    /** @param facts tell the change from others of the bolt */
    static String idOf(String storedName, String facts) {
        return storedName
                + '-'
                + UUID.nameUUIDFromBytes(facts.getBytes(UTF_8)).toString().substring(0, 6);
    }

    static Notice of(String storedName, String facts, String meaning) {
        String id = idOf(storedName, facts);
        return new Notice(id, meaning + " To accept this, set kedge.state.changes.accept=" + id + ".");
    }
}
