package dev.kedge.benchmark.job;

/** What is measured. Unless a server is named, CPU and allocation are those of the contender's whole JVM. */
public enum Metric {
    RATE("Records/s", true),
    /** From the first record that is summed to the last result, warm-up included. */
    OVERALL_RATE("Records/s, whole run", true),
    TREND("Last quarter's rate ÷ second's", true),
    P50("p50, µs", false),
    P99("p99, µs", false),
    CPU("CPU ns/record", false),
    BROKER_CPU("Broker's CPU ns/record", false),
    DATABASE_CPU("Database's CPU ns/record", false),
    ALLOCATED("Allocated B/record", false),
    GROWTH("Database growth, B/record", false),
    TRANSACTIONS("Transactions/s", false),
    IDLE_TRANSACTIONS("Idle, transactions/s", false),
    IDLE_CPU("Idle, % of a core", false),
    HEAP("Live heap, MB", false);

    private final String heading;
    private final boolean moreIsBetter;

    Metric(String heading, boolean moreIsBetter) {
        this.heading = heading;
        this.moreIsBetter = moreIsBetter;
    }

    public String heading() {
        return heading;
    }

    /** How many times better {@code ours} is than {@code theirs}. */
    public double advantage(double ours, double theirs) {
        return moreIsBetter ? ours / theirs : theirs / ours;
    }
}
