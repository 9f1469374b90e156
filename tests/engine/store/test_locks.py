def test_an_exclusive_holder_keeps_out_everyone(store):
    with store.lock("one"):
        assert store.lock("one").held()
        assert not store.lock("one").acquire(0.01)
        assert not store.lock("one").acquire(0.01, shared=True)
    assert not store.lock("one").held()


def test_a_lock_is_vacant_once_its_last_shared_holder_is_gone(store):
    holders = [store.lock("one"), store.lock("one")]
    assert all(holder.acquire(0, shared=True) for holder in holders)
    for holder in holders:
        assert not store.lock("one").vacant()
        holder.release()
    assert store.lock("one").vacant()
