package dev.kedge.internal.spi;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The commits of all the consumer groups that feed state. Methods block, and throw if the broker does not answer. */
public interface GroupOffsets {

    /** For an application without Kafka. */
    GroupOffsets NONE = new GroupOffsets() {
        @Override
        public List<String> tokens() {
            return List.of();
        }

        @Override
        public String checkpoint() {
            return "[]";
        }

        @Override
        public List<String> misplaced(String checkpoint, Duration retention) {
            return List.of();
        }

        @Override
        public List<String> recreated(String checkpoint, long takenAt) {
            return List.of();
        }

        @Override
        public Runnable planRewind(@Nullable String checkpoint) {
            throw new Refused("no spout that feeds state reads Kafka");
        }
    };

    /** The {@link CommitGuard} tokens that the commits carry. */
    List<String> tokens();

    /** The spouts' commits, and how far the hops' dead letters have been replayed, as JSON. */
    String checkpoint();

    /**
     * A sentence for each spout that will read records again whose marks may have expired, or skip some that it has not read.
     *
     * @param checkpoint one that was taken before this call
     */
    List<String> misplaced(String checkpoint, Duration retention);

    /**
     * A sentence for each topic of this checkpoint, or of an earlier call's, that has been recreated with records which
     * state may take for the earlier ones. One thread at a time, with checkpoints in the order in which they were taken.
     */
    List<String> recreated(String checkpoint, long takenAt);

    /**
     * Works out a rewind and changes nothing. Running the result more than once, or in part, does no harm.
     *
     * @param checkpoint null for the very first records
     * @throws Refused here or from the result, if the rewind cannot be made
     */
    Runnable planRewind(@Nullable String checkpoint);

    /** Its message is a clause for the operator. */
    final class Refused extends RuntimeException {
        private static final long serialVersionUID = 1L;

        public Refused(String reason) {
            super(reason);
        }
    }
}
