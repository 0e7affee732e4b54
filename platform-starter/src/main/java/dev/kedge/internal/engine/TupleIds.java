package dev.kedge.internal.engine;

import java.util.regex.Pattern;

/**
 * The forms of a tuple's id. Its <em>path</em> names its record and each step since. Past a {@code CUSTOM} edge, the
 * path has both the task that was chosen and the copy's position among the chosen tasks: a replay may choose other
 * tasks, so state goes by the position, while applications see the task. State stores digests of these texts.
 */
public final class TupleIds {
    /** Starts the ids that a replay does not give again. No topic's or component's name does. */
    static final String UNSTABLE = "~";

    private static final String PINNED = "#";
    private static final char POSITION = '\u001f';
    private static final Pattern COPY = Pattern.compile(">(\\d+)" + POSITION + "(\\d+)");

    private TupleIds() {}

    static String withPosition(String path, int position) {
        return path + POSITION + position;
    }

    /** As {@link dev.kedge.Tuple#id} gives it. */
    public static String visible(String path) {
        return path.indexOf(POSITION) < 0 ? path : COPY.matcher(path).replaceAll(">$1");
    }

    /** The same in each replay, if the path {@link #isStable}. */
    public static String logical(String path) {
        return path.indexOf(POSITION) < 0 ? path : COPY.matcher(path).replaceAll(POSITION + "$2");
    }

    /** False if it descends from a tick or from several anchors. */
    public static boolean isStable(String path) {
        return !path.startsWith(UNSTABLE);
    }

    /** The path as one that counts as stable, for a step that stores it and uses it again in each replay. */
    public static String pinned(String path) {
        return isStable(path) ? path : PINNED + path.substring(UNSTABLE.length());
    }
}
