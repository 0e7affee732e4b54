package dev.kedge.internal.simulation;

import dev.kedge.internal.scheduler.VirtualScheduler;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** What one simulation's parts share: its dice, its clock, its broker and database, and its checkers. */
final class World {

    static final Instant START = Instant.parse("2030-01-01T00:00:00Z");

    final Dice dice;
    final Script script;
    final VirtualScheduler clock;
    final Settings settings;
    final Layout layout;
    final Account account = new Account(this);
    final Broker broker;
    final Database database;
    final PublishedOnce published;

    /** One for each place in the cluster. A replica that was killed stays here until another takes its place. */
    final List<Replica> replicas = new ArrayList<>();

    private final List<Guarantee> guarantees;
    private boolean calm;
    private long serviceBackAt;
    private int runs;
    private AssertionError broken;

    World(long seed, Guarantee extra) {
        dice = new Dice(seed);
        script = new Script(seed);
        clock = new VirtualScheduler(seed, START);
        settings = Settings.draw(dice);
        layout = RandomTopology.draw(dice, settings.distributed());
        broker = new Broker(this);
        database = new Database(this);
        published = new PublishedOnce(this);
        guarantees = List.of(
                new NothingIsLost(),
                new KeysStayInOrder(),
                new OnlyTheFailedStepRunsAgain(this),
                new DeadTuplesAreDropped(),
                new WaitingIsNotFailing(this),
                new DeadLettersAreDeserved(this),
                new MisuseIsLoud(),
                new MemoryIsBounded(this),
                new PausesStopIntake(),
                new RatesAreKept(this),
                new CountersAreExact(this),
                new EffectsAreNotRepeated(this),
                published,
                new ResultsAreThoseOfAFold(this),
                extra);
    }

    boolean fault() {
        return fault(1);
    }

    /** For a kind of fault that is this many times as likely as most. */
    boolean fault(double weight) {
        return !calm && dice.chance(weight * settings.faultRate());
    }

    /** While it is calm, no fault is injected and no tick emits. */
    void setCalm(boolean isCalm) {
        calm = isCalm;
    }

    boolean isCalm() {
        return calm;
    }

    /** Every handler's calls end in an outage for this long. */
    void failServiceFor(Duration time) {
        serviceBackAt = clock.nanoTime() + time.toNanos();
    }

    boolean isServiceDown() {
        return !calm && settings.faultRate() > 0 && clock.nanoTime() < serviceBackAt;
    }

    /** Numbers the starts of all replicas. */
    int nextRun() {
        return ++runs;
    }

    void note(Event event) {
        tell(guarantee -> guarantee.happened(event));
    }

    /** A replica that is killed within a pass runs to the end of it, unseen. */
    void tell(Replica witness, Consumer<Guarantee> event) {
        if (witness.isAlive()) {
            tell(event);
        }
    }

    void tell(Consumer<Guarantee> event) {
        try {
            for (Guarantee guarantee : guarantees) {
                event.accept(guarantee);
            }
        } catch (AssertionError e) {
            broken(e);
        }
    }

    /** Keeps the first violation, because the engine would take one that is thrown in a handler for a fault. */
    AssertionError broken(AssertionError violation) {
        broken = broken == null ? violation : broken;
        return violation;
    }

    void throwIfBroken() {
        if (broken != null) {
            throw broken;
        }
    }
}
