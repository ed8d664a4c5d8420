cmake_minimum_required(VERSION 3.20)
project(FrontEnd LANGUAGES CXX)

find_package(Crimp 0.1 REQUIRED COMPONENTS Libraries)

add_executable(front-end front-end.cpp)
target_link_libraries(front-end PRIVATE Crimp::TosaToCrimp)
