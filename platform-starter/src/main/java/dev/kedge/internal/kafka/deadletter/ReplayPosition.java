package dev.kedge.internal.kafka.deadletter;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;

/**
 * The {@link ReplayGroup}'s commit in one partition of a dead-letter topic.
 *
 * <p>Version 2 of its metadata is written only while an offset cannot say which letters wait. It begins as version 1
 * does, with words where that has a number, so that a release which knows only version 1 refuses to replay.
 *
 * @param offset no letter before it waits
 * @param chain the {@link WorkLog} entries that name the later letters which do not wait; null if there are none
 * @param call one that may have copied letters which are not yet accounted for
 * @param logged whether it is of version 2
 */
record ReplayPosition(
        long offset,
        WorkLog.@Nullable Chain chain,
        @Nullable Long call,
        boolean logged) {

    private static final String COPYING = "kedge/1 copying ";
    private static final String LATER = COPYING + "needs-a-later-release ";
    private static final String NONE = "-";
    private static final Pattern VERSION_2 = Pattern.compile("2 (?:-|(\\d{1,18})\\.\\.(\\d{1,18})) (?:-|(\\d{1,19}))");

    static ReplayPosition at(long offset) {
        return new ReplayPosition(offset, null, null, false);
    }

    static ReplayPosition of(OffsetAndMetadata commit) {
        String metadata = commit.metadata();
        if (!metadata.startsWith(COPYING)) {
            return at(commit.offset());
        }
        if (!metadata.startsWith(LATER)) {
            return new ReplayPosition(commit.offset(), null, Long.valueOf(metadata.substring(COPYING.length())), false);
        }
        Matcher parts = VERSION_2.matcher(metadata.substring(LATER.length()));
        if (!parts.matches()) {
            throw new IllegalStateException("The dead letters were last worked on by a later release of Kedge");
        }
        return new ReplayPosition(
                commit.offset(),
                parts.group(1) == null
                        ? null
                        : new WorkLog.Chain(Long.parseLong(parts.group(1)), Long.parseLong(parts.group(2))),
                parts.group(3) == null ? null : Long.valueOf(parts.group(3)),
                true);
    }

    ReplayPosition withCall(@Nullable Long other) {
        return new ReplayPosition(offset, chain, other, logged);
    }

    OffsetAndMetadata toCommit() {
        if (chain == null && (call == null || !logged)) {
            return new OffsetAndMetadata(offset, call == null ? "" : COPYING + call);
        }
        return new OffsetAndMetadata(
                offset,
                LATER + "2 " + (chain == null ? NONE : chain.first() + ".." + chain.last()) + " "
                        + (call == null ? NONE : call));
    }
}
