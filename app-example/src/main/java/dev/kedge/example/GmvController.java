package dev.kedge.example;

import dev.kedge.StateStore;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
class GmvController {
    private final StateStore store;

    GmvController(StateStore store) {
        this.store = store;
    }

    /** Any replica can answer, since state is in the database. The id is not in the path, as it may hold a slash. */
    @GetMapping("/gmv/latest")
    ResponseEntity<Gmv> latest(@RequestParam String merchantId) {
        return ResponseEntity.of(store.get(LatestGmvBolt.NAME, merchantId, Gmv.class));
    }

    /** Found only with {@code shop.count-records=true}. */
    @GetMapping("/gmv/records")
    ResponseEntity<Long> records(@RequestParam String merchantId) {
        return ResponseEntity.of(store.get(RecordCountBolt.NAME, merchantId, Long.class));
    }
}
