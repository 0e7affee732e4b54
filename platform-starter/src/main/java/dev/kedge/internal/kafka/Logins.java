package dev.kedge.internal.kafka;

import java.util.List;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;

/**
 * Makes a request with whichever of the application's logins has the right to it. It begins with the one that last did,
 * since the broker logs each denial. Thread-safe.
 */
public final class Logins {

    private final List<Supplier<Admin>> admins;
    private volatile int preferred;

    public Logins(List<Supplier<Admin>> admins) {
        this.admins = admins;
    }

    /** As {@link #ask}, for a request that changes something. It waits for the broker's confirmation. */
    public void tell(Function<Admin, Future<Void>> request) {
        ask(admin -> {
            AdminCalls.await(request.apply(admin));
            return true;
        });
    }

    /** If every login is denied, it throws the last denial. */
    public <T> T ask(Function<Admin, T> request) {
        int first = preferred;
        for (int tried = 0; ; tried++) {
            int login = (first + tried) % admins.size();
            try {
                T answer = request.apply(admins.get(login).get());
                preferred = login;
                return answer;
            } catch (AuthorizationException | AuthenticationException e) {
                if (tried == admins.size() - 1) {
                    throw e;
                }
            }
        }
    }
}
