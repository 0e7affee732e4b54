package dev.kedge.internal.kafka.consumer;

import dev.kedge.internal.engine.BranchReplay;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The last replay that a partition was rewound for, which all its later commits name as {@code replay=<id>:<until>}.
 *
 * @param until the records below this offset are only for the replay's branch
 */
record Rewound(long replay, long until) {
    static final String FIELD = "replay";
    static final Rewound NEVER = new Rewound(BranchReplay.NO_ID, 0);

    private static final Pattern FORM = Pattern.compile("(\\d{1,18}):(\\d{1,18})");

    static Rewound of(@Nullable String field) {
        Matcher parts = FORM.matcher(String.valueOf(field));
        return parts.matches() ? new Rewound(Long.parseLong(parts.group(1)), Long.parseLong(parts.group(2))) : NEVER;
    }

    static Rewound of(CommitPosition commit) {
        return of(commit.field(FIELD));
    }

    String toField() {
        return replay + ":" + until;
    }

    long replayOf(long offset) {
        return offset < until ? replay : BranchReplay.NO_ID;
    }
}
