package dev.kedge.benchmark.job.nexmark;

import dev.kedge.benchmark.job.Backlog;
import dev.kedge.benchmark.job.Line;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.SplittableRandom;
import tools.jackson.databind.json.JsonMapper;

/** An auction site's events. Each follows from the seed and its number alone. */
public record Generator(long seed, long events) {

    /** With fewer, some queries may have no results, and an auction may last longer than the joins allow. */
    public static final long FEWEST_EVENTS = 10_000;

    private static final JsonMapper JSON = new JsonMapper();

    /** A cycle is a person, then the auctions, and then bids. */
    private static final int CYCLE = 50;

    private static final int AUCTIONS_IN_CYCLE = 3;
    private static final long FIRST_ID = 1000;
    private static final int RECENT_PEOPLE = 1000;
    private static final int RECENT_AUCTIONS = 100;

    /** An event may name one of this many people or auctions that are yet to come. */
    private static final int AHEAD = 10;

    /** One id in this many is hot, until the next such id exists. */
    private static final int HOT_EVERY = 100;

    private static final long EVENTS_PER_MILLI = 10;

    /** A short stream is slowed to last this long, so that it still fills several windows. */
    private static final Duration SHORTEST = Duration.ofSeconds(40);

    /** The middle of the stream, so that the daily queries see two days. */
    private static final Instant MIDNIGHT = Instant.parse("2024-03-01T00:00:00Z");

    private static final List<String> STATES = List.of("AZ", "CA", "ID", "OR", "WA", "WY");
    private static final List<String> BUSY_CHANNELS = List.of("search", "mail", "app", "partner");

    public Generator {
        if (events < FEWEST_EVENTS) {
            throw new IllegalArgumentException("Nexmark needs at least %,d events".formatted(FEWEST_EVENTS));
        }
    }

    /** The events, and then an empty one in each partition, an hour later, which ends every window and timer. */
    public Backlog backlog(int partitions) {
        long closingTime = timeOf(events) + Duration.ofHours(1).toMillis();
        return new Backlog(
                events + partitions,
                number -> number < events
                        ? new Line(null, JSON.writeValueAsString(event(number)), timeOf(number))
                        : new Line(null, "{}", closingTime));
    }

    public Event event(long number) {
        SplittableRandom random = new SplittableRandom(new SplittableRandom(seed).nextLong() + number);
        long place = number % CYCLE;
        if (place == 0) {
            return new Event(person(number, random), null, null);
        }
        return place <= AUCTIONS_IN_CYCLE
                ? new Event(null, auction(number, random), null)
                : new Event(null, null, bid(number, random));
    }

    private long timeOf(long number) {
        long span = Math.max(events / EVENTS_PER_MILLI, SHORTEST.toMillis());
        return MIDNIGHT.toEpochMilli() - span / 2 + number * span / events;
    }

    private Person person(long number, SplittableRandom random) {
        String name = word(random, 4, 7) + ' ' + word(random, 5, 8);
        String email = word(random, 3, 7) + '@' + word(random, 3, 5) + ".example";
        String card = Long.toString(random.nextLong(1_000_000_000_000_000L, 10_000_000_000_000_000L));
        String city = "town-" + random.nextInt(10);
        String state = STATES.get(random.nextInt(STATES.size()));
        int bytes = Long.BYTES + (name + email + card + city + state).length();
        return new Person(
                FIRST_ID + newestPerson(number),
                name,
                email,
                card,
                city,
                state,
                timeOf(number),
                padding(random, bytes, 200));
    }

    private Auction auction(long number, SplittableRandom random) {
        long seller =
                random.nextInt(4) > 0 ? hot(newestPerson(number)) : recent(random, newestPerson(number), RECENT_PEOPLE);
        String item = word(random, 3, 20);
        String description = word(random, 3, 100);
        long initialBid = price(random);
        long opens = timeOf(number);
        // On average it is open for as long as it counts as recent.
        long meanLength = timeOf(number + RECENT_AUCTIONS * CYCLE / AUCTIONS_IN_CYCLE) - opens;
        return new Auction(
                FIRST_ID + newestAuction(number),
                item,
                description,
                initialBid,
                initialBid + price(random),
                opens,
                opens + 1 + random.nextLong(2 * meanLength),
                FIRST_ID + seller,
                10L + random.nextInt(5),
                padding(random, 6 * Long.BYTES + item.length() + description.length(), 500));
    }

    private Bid bid(long number, SplittableRandom random) {
        long auction = random.nextBoolean()
                ? hot(newestAuction(number))
                : recent(random, newestAuction(number), RECENT_AUCTIONS);
        // The hot bidder is not the hot seller.
        long bidder = random.nextInt(4) > 0
                ? hot(newestPerson(number)) + 1
                : recent(random, newestPerson(number), RECENT_PEOPLE);
        String channel = random.nextBoolean()
                ? BUSY_CHANNELS.get(random.nextInt(BUSY_CHANNELS.size()))
                : "channel-" + random.nextInt(10_000);
        String url = "https://auctions.example/listings/open/item.html?from=" + channel;
        return new Bid(
                FIRST_ID + auction,
                FIRST_ID + bidder,
                price(random),
                channel,
                url,
                timeOf(number),
                padding(random, 4 * Long.BYTES, 100));
    }

    /** Counted from 0, as are the results of the next three. */
    private static long newestPerson(long number) {
        return number / CYCLE;
    }

    private static long newestAuction(long number) {
        return number / CYCLE * AUCTIONS_IN_CYCLE + Math.min(number % CYCLE, AUCTIONS_IN_CYCLE) - 1;
    }

    private static long hot(long newest) {
        return newest - newest % HOT_EVERY;
    }

    private static long recent(SplittableRandom random, long newest, int count) {
        return random.nextLong(Math.max(0, newest + 1 - count), newest + 1 + AHEAD);
    }

    /** From a dollar to a million, with each power of ten as likely as any other. */
    private static long price(SplittableRandom random) {
        return Math.round(StrictMath.pow(10, random.nextDouble(2, 8)));
    }

    /** What brings an event of {@code bytes} to {@code meanBytes}, give or take a fifth of itself. */
    private static String padding(SplittableRandom random, int bytes, int meanBytes) {
        int missing = meanBytes - bytes;
        return word(random, missing - missing / 5, missing + missing / 5 + 1);
    }

    private static String word(SplittableRandom random, int shortest, int tooLong) {
        char[] letters = new char[random.nextInt(shortest, tooLong)];
        for (int i = 0; i < letters.length; i++) {
            letters[i] = (char) random.nextInt('a', 'z' + 1);
        }
        return new String(letters);
    }
}
