// Searches and replays the example operator; tools/demo runs it.

#include "examples/database/operator.h"
#include "sim/controller/controllers.h"
#include "sim/search_main.h"

int main(int argc, char** argv) {
  const reckon::sim::Controllers racy(database::SetUpRacyOperator);
  const reckon::sim::Controllers fixed(database::SetUpFixedOperator);
  return reckon::sim::SearchMain(argc, argv,
                                 {{"racy", &racy}, {"fixed", &fixed}});
}
