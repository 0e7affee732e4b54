package dev.kedge.benchmark.job.nexmark;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/** The queries that are run, by Nexmark's numbers. */
public enum Query {
    Q0("Every bid", ""),
    Q1("Prices in euros", ""),
    Q2("Bids for some auctions", ""),
    Q3("Local sellers", ""),
    Q4("Mean price by category", "category"),
    Q5("Hot auctions", ""),
    Q6("Mean price by seller", "seller"),
    Q7("Highest bid", "windowEnd"),
    Q8("New sellers", ""),
    Q9("Winning bids", "id"),
    Q11("Bidders' sessions", ""),
    Q13("Bids with a side input", ""),
    Q15("Each day's bidding", "day"),
    Q17("Each auction's day", "auction day"),
    Q18("Last bids", "auction bidder"),
    Q19("Ten highest bids", "auction place"),
    Q20("Bids with their auctions", "");

    private final String title;
    private final String key;

    Query(String title, String key) {
        this.title = title;
        this.key = key;
    }

    public String id() {
        return name().toLowerCase(Locale.ROOT);
    }

    public String title() {
        return title;
    }

    /** The columns by which a result replaces an earlier one. With none, results only add rows. */
    public List<String> key() {
        return key.isEmpty() ? List.of() : List.of(key.split(" ", -1));
    }

    /** The text of this query's file in the package of {@code owner}. */
    public String sqlBeside(Class<?> owner) {
        String file = id() + ".sql";
        try (InputStream text = Objects.requireNonNull(owner.getResourceAsStream(file), file)) {
            return new String(text.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
