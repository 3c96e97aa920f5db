package gate

// Lists are the real ones, by the names of their variables, for a test to take a gate out of.
var Lists = map[string]*[]Gate{"gates": &gates, "handOffGates": &handOffGates, "runGates": &runGates, "sleepGates": &sleepGates}
