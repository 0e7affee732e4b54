package dev.kedge.internal.spi;

import java.util.concurrent.CompletableFuture;

/**
 * Ties the commits of a consumer group to the state that its records changed. Each commit carries a token from the
 * state store; if the store no longer has the token, it has lost records that the group will not read again. No method
 * blocks, and any thread may call.
 */
public interface CommitGuard {

    /** The token of a commit that vouches for nothing. */
    String NO_TOKEN = "";

    /** For a group that feeds no state. */
    CommitGuard NONE = new CommitGuard() {
        @Override
        public boolean isOpen() {
            return true;
        }

        @Override
        public CompletableFuture<String> token() {
            return CompletableFuture.completedFuture(NO_TOKEN);
        }

        @Override
        public void expect(String token) {}
    };

    /** Whether the group may be joined and read. */
    boolean isOpen();

    /**
     * A token, without spaces, for the offsets that were reached before the call. It waits through an outage, and fails
     * if they must not be committed.
     */
    CompletableFuture<String> token();

    /** Takes the token of a commit, before anything is done on the strength of that commit. */
    void expect(String token);
}
