package dev.kedge.internal.simulation;

import static dev.kedge.internal.simulation.Guarantee.check;

import dev.kedge.internal.engine.Rate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** G14: no stretch as long as a limit's period has more calls than it allows. */
final class RatesAreKept implements Guarantee {

    private final Rate rate;
    private final Map<List<Object>, List<Long>> calls = new HashMap<>();

    RatesAreKept(World world) {
        this.rate = world.settings.rateLimit();
    }

    @Override
    public void limitedCall(int run, Node bolt, long nanos) {
        List<Long> times = calls.computeIfAbsent(List.of(run, bolt.name()), key -> new ArrayList<>());
        int oldest = times.size() - rate.calls();
        check(oldest < 0 || nanos - times.get(oldest) >= rate.period().toNanos(), "Called above its rate", bolt);
        times.add(nanos);
    }
}
