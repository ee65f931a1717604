local counter = {last = 0}

function counter.next()
    counter.last = counter.last + 1 -- a module's field
    return counter.last
end

return counter
