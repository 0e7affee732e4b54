package dev.kedge.benchmark.kedge.nexmark;

import dev.kedge.Emitter;
import dev.kedge.Output;
import dev.kedge.Read;
import dev.kedge.Spout;
import dev.kedge.benchmark.job.nexmark.Auction;
import dev.kedge.benchmark.job.nexmark.Bid;
import dev.kedge.benchmark.job.nexmark.Event;
import dev.kedge.benchmark.job.nexmark.Person;

/** An event's time is its record's timestamp. */
@Spout(name = "events", topics = "${benchmark.topic}")
class Events {

    /** How far behind an event may be, as in Nexmark's watermark. */
    static final String LATENESS = "4s";

    static final String LONGEST_AUCTION = "1m";

    /** For a join that Nexmark does not bound. */
    static final String FOR_EVER = "36500d";

    @Read
    void read(
            Event event,
            @Output("people") Emitter<Person> people,
            @Output("auctions") Emitter<Auction> auctions,
            @Output("bids") Emitter<Bid> bids) {
        if (event.bid() != null) {
            bids.emit(event.bid());
        } else if (event.auction() != null) {
            auctions.emit(event.auction());
        } else if (event.person() != null) {
            people.emit(event.person());
        }
    }
}
